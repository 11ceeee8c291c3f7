"""Reading the times in a column of text, as wall-clock milliseconds and an offset if given."""

from datetime import UTC, date, datetime

import polars as pl

from stoveops.historian.dates import DateReader
from stoveops.process.periods import DAY_MS, HOUR_MS
from stoveops.process.samples import YEARS

WALL = "wall"  # ms since 1970 on the clock that the file was written by
OFFSET = "offset"  # that clock's lead on UTC in ms, or null if the file does not say

_FIRST_MS, _LAST_MS = (
    round(datetime(year, 1, 1, tzinfo=UTC).timestamp() * 1000) for year in (YEARS[0], YEARS[-1])
)
_SPREADSHEET_EPOCH_MS = (date(1899, 12, 30) - date(1970, 1, 1)).days * DAY_MS

_CLOCK = (
    r"(?i)(?P<half>上午|下午)?\s*(?P<hour>\d{1,2})[:时点](?P<minute>\d\d?)分?"
    r"(?::?(?P<second>\d\d?)(?:[.,:](?P<fraction>\d+))?秒?)?"
    r"\s*(?:(?P<meridiem>[ap])\.?m\b\.?)?"
    r"\s*(?P<utc>z\b|utc|gmt)?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
)
# Clocks without colons, rewritten with them: 20260314085930, 20260314T085930 and 08.59.30.
_COMPACT = (r"^(\d{8}|\d{4}-\d\d-\d\d)[Tt _]?(\d\d)(\d\d)(\d\d)", "${1} ${2}:${3}:${4}")
_DOTTED = (r"([ Tt]\d\d?)\.(\d\d)\.(\d\d)([.,]\d+)?$", "${1}:${2}:${3}${4}")
_NUMBER = r"^\d+([.,]\d+)?([eE]\+?\d+)?$"
_LONGEST_TIME = 64


def tidy(text: pl.Series) -> pl.Series:
    return text.str.normalize("NFKC").str.strip_chars(" \t\"'=")


def join_date_and_clock(dates: pl.Series, clocks: pl.Series) -> pl.Series:
    # A workbook gives a date its midnight, and a time of day the last date of 1899.
    dates = dates.str.replace(r"[ T]+\d\d?:\d\d.*$", "")
    return dates + " " + clocks.str.replace(r"^\s*(1899|1900|1904)-\d\d-\d\d ", "")


def looks_numeric(text: pl.Series) -> bool:
    """Whether a column counts days or seconds, rather than spelling its times out."""
    text = tidy(text.drop_nulls())
    counts = text.str.contains(_NUMBER) & ~text.str.contains(r"^(19|20)\d{12}$")
    return 2 * counts.sum() > len(text)


def read_times(text: pl.Series, dates: DateReader) -> pl.DataFrame:
    """WALL and OFFSET for each cell, null where it is not a time."""
    spellings = text.drop_nulls().unique()
    parts = _split(spellings)
    ranges = parts.drop_nulls("clock").group_by("date").agg(
        first=pl.col("clock").min(), last=pl.col("clock").max()
    )  # fmt: skip
    midnights = dates.read(ranges.iter_rows())
    midnight = pl.col("date").replace_strict(midnights, default=None, return_dtype=pl.Int64)
    known = parts.select("text", (midnight + pl.col("clock")).alias(WALL), OFFSET)
    cells = text.to_frame("text")
    return cells.join(known, on="text", how="left", maintain_order="left").drop("text")


def date_part(text: pl.Series) -> pl.Series:
    return _split(text)["date"]


def read_counts(text: pl.Series, resolution_ms: int) -> pl.DataFrame:
    """WALL and OFFSET from counts of days or seconds. Their size tells their unit."""
    count = pl.col("text").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    # A spreadsheet counts days, and WinCC millionths of days. Neither hits a second exactly.
    local = [
        ((count * unit + _SPREADSHEET_EPOCH_MS) / resolution_ms).round() * resolution_ms
        for unit in (DAY_MS, DAY_MS / 1e6)
    ]
    unix = [(count * unit).round() for unit in (1e3, 1, 1e-3, 1e-6)]

    def first_possible(readings: list[pl.Expr]) -> pl.Expr:
        return pl.coalesce(pl.when(ms.is_between(_FIRST_MS, _LAST_MS)).then(ms) for ms in readings)

    return (
        tidy(text)
        .to_frame("text")
        .select(
            first_possible(local + unix).cast(pl.Int64).alias(WALL),
            pl.when(first_possible(local).is_null()).then(pl.lit(0, pl.Int64)).alias(OFFSET),
        )
    )


def _split(spellings: pl.Series) -> pl.DataFrame:
    """Each text with its date, still as text, its time of day in ms and its offset."""
    if (iso := _split_iso(spellings)) is not None:
        return iso
    text = tidy(spellings.str.slice(0, _LONGEST_TIME))
    if not text.str.contains(":", literal=True).all():
        text = text.str.replace(*_COMPACT).str.replace(*_DOTTED)
    found = text.str.extract_groups(_CLOCK).struct.unnest()
    return found.select(
        spellings.alias("text"),
        text.str.replace(_CLOCK, " ").alias("date"),
        _clock_ms().alias("clock"),
        _offset_ms().alias(OFFSET),
    )


def _split_iso(spellings: pl.Series) -> pl.DataFrame | None:
    """A short cut for the standard CSV, several times faster than the general pattern."""
    if not spellings.str.contains(r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d([-+]\d\d:\d\d)?$").all():
        return None
    text = pl.col("text")
    starts = {"hour": 11, "minute": 14, "second": 17, "hours": 20, "minutes": 23}
    absent = ("half", "fraction", "meridiem", "utc")
    found = spellings.to_frame("text").with_columns(
        *(text.str.slice(start, 2).alias(name) for name, start in starts.items()),
        *(pl.lit(None, pl.String).alias(name) for name in absent),
        sign=text.str.slice(19, 1),
    )
    return found.select(
        text, date=text.str.slice(0, 10), clock=_clock_ms(), **{OFFSET: _offset_ms()}
    )


def _whole(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64, strict=False).fill_null(0)


def _clock_ms() -> pl.Expr:
    """Null for a clock that cannot be. A date with no clock is midnight, as spreadsheets write."""
    half = pl.coalesce("meridiem", "half").str.to_lowercase()
    hour = (
        pl.when(half.is_null() | (_whole("hour") > 12))
        .then(_whole("hour"))
        .otherwise(_whole("hour") % 12 + 12 * half.is_in(["p", "下午"]).cast(pl.Int64))
    )
    fraction = ("0." + pl.col("fraction")).cast(pl.Float64, strict=False).fill_null(0)
    seconds = hour * 3600 + _whole("minute") * 60 + _whole("second")
    clock = seconds * 1000 + (fraction * 1000).round().cast(pl.Int64)
    return pl.when((_whole("minute") < 60) & (_whole("second") < 60) & (clock <= DAY_MS)).then(
        clock
    )


def _offset_ms() -> pl.Expr:
    size = _whole("hours") * HOUR_MS + _whole("minutes") * 60_000
    sign = pl.col("sign")
    return (
        pl.when(sign == "-")
        .then(-size)
        .when((sign == "+") | pl.col("utc").is_not_null())
        .then(size)
    )
