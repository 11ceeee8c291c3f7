"""Finding the columns that give a row's time, from their names and first cells."""

import re
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from stoveops.historian import times
from stoveops.historian.dates import readings_of
from stoveops.historian.names import fold

TIME_WORDS = "date ?time|time ?stamp|time|zeit|时间戳?|时刻"
_TIME_NAME = re.compile(rf"{TIME_WORDS}|date|datum|epoch|unix|日期|^(t|ts)$")
_CLOCK_ONLY = re.compile(
    r"((1899|190[04])-\d\d-\d\d |[上下]午 ?)?\d\d?:\d\d[\d:.,]*( ?[ap]\.?m\.?)?"
)
_DATE_ONLY = re.compile(r"(\w+([-/. ])\w+\2\w+|\d+年\d+月\d+日)( 0?0:00(:00)?)?")
_STATED_ZONE = re.compile(r"(?<![a-z])(?:utc|gmt)\s*(?:([-+])(\d\d?):?(\d\d)?)?")


@dataclass(frozen=True)
class TimeColumn:
    clock: int
    date: int | None = None  # where the date has a column of its own
    numeric: bool = False
    offset_ms: int | None = None  # from a header such as "Time (UTC+8)"

    def text(self, block: pl.DataFrame) -> pl.Series:
        if self.date is None:
            return block[str(self.clock)]
        return times.join_date_and_clock(block[str(self.date)], block[str(self.clock)])


def mostly(sample: list[str], pattern: re.Pattern[str]) -> bool:
    return 2 * sum(bool(pattern.fullmatch(cell)) for cell in sample) > len(sample)


def _time_role(names: list[str], sample: list[str]) -> str | None:
    """Whether a column holds a "date", a "clock", "both", a "count" of days or seconds, or none."""
    if mostly(sample, _CLOCK_ONLY):
        return "clock"
    named = any(_TIME_NAME.search(fold(name)) for name in names[:1])
    if mostly(sample, _DATE_ONLY) or (named and mostly(sample, re.compile(r"\d{8}"))):
        days = [cell.removesuffix(":00").removesuffix("0:00").removesuffix(" 0") for cell in sample]
        if any(map(readings_of, days)):
            return "date"
    if not named and not any(":" in cell for cell in sample):
        return None
    cells = pl.Series(sample, dtype=pl.String)
    if times.looks_numeric(cells):
        return "count" if named and times.read_counts(cells, 1)[times.WALL].count() else None
    return "both" if any(map(readings_of, times.date_part(cells))) else None


def find_times(
    names: list[list[str]], samples: list[list[str]]
) -> tuple[list[TimeColumn], set[int]]:
    """The time columns to use, and the indexes of every column that holds part of a time."""
    roles = {i: role for i in range(len(names)) if (role := _time_role(names[i], samples[i]))}
    dates = [i for i, role in roles.items() if role == "date"]
    found = [
        TimeColumn(i, offset_ms=_stated_offset(names[i])) for i in roles if roles[i] == "both"
    ] or [
        TimeColumn(i, min(dates, key=lambda d: abs(i - d)), offset_ms=_stated_offset(names[i]))
        for i in roles
        if roles[i] == "clock" and dates
    ]
    if not found and dates and "clock" not in roles.values():
        # A full time that starts at midnight looks like a date.
        found = [TimeColumn(i) for i in dates if any(":" in cell for cell in samples[i])]
    found = found or [
        TimeColumn(i, numeric=True, offset_ms=_stated_offset(names[i]))
        for i in roles
        if roles[i] == "count"
    ]
    # Side by side, two columns give one time twice. The one in UTC has no doubtful hour.
    kept = found[:1]
    for before, column in pairwise(found):
        if any(i not in roles for i in range(before.clock, column.clock)):
            kept.append(column)
        elif column.offset_ms is not None:
            kept[-1] = column
    return kept, set(roles)


def _stated_offset(names: list[str]) -> int | None:
    if not names or not (found := _STATED_ZONE.search(fold(names[0]))):
        return None
    sign, hours, minutes = found.groups(default="0")
    return (-1 if sign == "-" else 1) * (int(hours) * 60 + int(minutes)) * 60_000
