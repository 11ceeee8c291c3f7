"""What an engineer can say about a file that the file does not say itself."""

from typing import Literal

from msgspec import Struct


class Options(Struct, frozen=True):
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal["point", "comma"] | None = None
    time_zone: str | None = None  # of times without an offset; None is the plant's
    encoding: str | None = None
