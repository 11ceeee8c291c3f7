"""What became of a file's rows and values."""

from enum import StrEnum

from msgspec import Struct

MAX_EXAMPLES = 20


class Skip(StrEnum):
    BLANK = "blank"
    HEADING = "heading"
    BROKEN = "broken"
    NO_TIME = "no_time"
    NO_SUCH_TIME = "no_such_time"
    REPEATED_HOUR = "repeated_hour"
    UNKNOWN_STOVE = "unknown_stove"
    UNMAPPED = "unmapped"
    MARKER = "marker"


class Flaw(StrEnum):
    WORD = "word"
    QUALITY = "quality"
    IMPOSSIBLE = "impossible"
    UNKNOWN_STATE = "unknown_state"


class Count(Struct):
    count: int = 0
    example: str = ""  # the first one

    def add(self, count: int, example: str) -> None:
        self.count += int(count)
        self.example = self.example or example


class Gap(Struct):
    start_ms: int
    end_ms: int


class FileReport(Struct):
    layout: str = ""
    rows: int = 0
    skipped: dict[Skip, Count] = {}  # rows
    flawed: dict[Flaw, Count] = {}  # values that became missing
    contradicted: int = 0  # values that differ from an earlier row's for the same tag and time
    held: int = 0  # values carried forward to rows on which their tag was not logged
    unmapped: list[str] = []
    converted: dict[str, str] = {}  # the unit that each converted tag was in
    skipped_sheets: list[str] = []
    gap_count: int = 0
    longest_gaps: list[Gap] = []

    @property
    def taken(self) -> int:
        return self.rows - sum(skipped.count for skipped in self.skipped.values())

    def skip(self, why: Skip, count: int, first_line: int) -> None:
        if count:
            self.skipped.setdefault(why, Count()).add(count, str(first_line))

    def flaw(self, why: Flaw, count: int, example: str) -> None:
        self.flawed.setdefault(why, Count()).add(count, example)

    def add_gaps(self, gaps: list[Gap]) -> None:
        self.gap_count += len(gaps)
        by_length = sorted(self.longest_gaps + gaps, key=lambda gap: gap.start_ms - gap.end_ms)
        self.longest_gaps = by_length[:MAX_EXAMPLES]
