"""A site file says where a secret is kept, and never holds the secret itself."""

import os
from pathlib import Path
from typing import Any

from msgspec import Struct

from stoveops.process.advice import say
from stoveops.process.errors import InputError

SECRET_KEYS = ("password", "private_key_password")


class Secret(Struct, frozen=True, forbid_unknown_fields=True):
    env: str | None = None
    file: str | None = None

    def __post_init__(self) -> None:
        if (self.env is None) == (self.file is None):
            raise ValueError(say("a secret needs either `env` or `file`"))

    def reveal(self) -> str:
        if self.file is not None:
            return Path(self.file).read_text(encoding="utf-8-sig").rstrip("\r\n")
        assert self.env is not None, "else it would have a file"
        if self.env not in os.environ:
            raise InputError(say("The environment variable {env} is not set.", env=self.env))
        return os.environ[self.env]


def refuse_literal_secrets(section: dict[str, Any]) -> None:
    """Raise without quoting the value, since the message reaches pages and logs."""
    for key in SECRET_KEYS:
        if not isinstance(section.get(key, {}), dict):
            raise InputError(
                say(
                    'A site file must not hold a secret. Write {key} = {{ env = "NAME" }} or {key}'
                    ' = {{ file = "/path" }}.',
                    key=key,
                )
            )
    for key, value in section.items():
        if isinstance(value, str) and ("-----BEGIN" in value or _has_login(key, value)):
            raise InputError(
                say(
                    "A site file must not hold a secret, as `link.{key}` does. Keys and "
                    "certificates are given as paths, and a login as `user` and `password`.",
                    key=key,
                )
            )


def _has_login(key: str, value: str) -> bool:
    return key in ("url", "host") and "@" in value
