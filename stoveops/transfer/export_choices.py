"""What can be exported, and the times that bound an export."""

from datetime import datetime
from enum import StrEnum

from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.samples import to_ms
from stoveops.process.site import Site


class Subject(StrEnum):
    READINGS = "readings"
    CYCLES = "cycles"
    DECISIONS = "decisions"
    ALARMS = "alarms"


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    PARQUET = "parquet"


CONTENT_TYPES = {
    Format.CSV: "text/csv; charset=utf-8",
    Format.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    Format.PARQUET: "application/vnd.apache.parquet",
}
LAST_MS = to_ms(datetime.fromisoformat("9000-01-01T00:00Z"))


def parse_period(start: str | None, end: str | None, site: Site) -> range:
    """The milliseconds from `start` up to, but not at, `end`. Either may be left out."""
    period = range(_parse(start, site) if start else 0, _parse(end, site) if end else LAST_MS)
    if not period:
        raise InputError(say("The end must be after the start. The end itself is not included."))
    return range(max(period.start, 0), min(max(period.stop, 1), LAST_MS))


def _parse(text: str, site: Site) -> int:
    try:
        time = datetime.fromisoformat(text.strip())
        return to_ms(time if time.tzinfo else time.replace(tzinfo=site.zone))
    except (ValueError, OverflowError):
        raise InputError(
            say(
                "{text!r} is not a time such as 2026-03-14, 2026-03-14T08:00 or "
                "2026-03-14T08:00+08:00. In a URL, write + as %2B.",
                text=text[:40],
            )
        ) from None
