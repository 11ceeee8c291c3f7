"""Periods of time, in milliseconds since 1970. None includes its end."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.samples import to_ms
from stoveops.process.site import Site

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
LAST_MS = to_ms(datetime.fromisoformat("9000-01-01T00:00Z"))

Stretch = tuple[int, int]


def hours_around(first_ms: int, last_ms: int) -> Stretch:
    return widened((first_ms, last_ms + 1), HOUR_MS)


def widened(stretch: Stretch, step_ms: int) -> Stretch:
    return stretch[0] // step_ms * step_ms, -(-stretch[1] // step_ms) * step_ms


def without(stretch: Stretch, holes: Iterable[Stretch]) -> list[Stretch]:
    """What the holes leave of a stretch. They may overlap."""
    parts, (first_ms, end_ms) = [], stretch
    for hole_ms, hole_end_ms in sorted(holes):
        parts.append((first_ms, min(hole_ms, end_ms)))
        first_ms = max(first_ms, hole_end_ms)
    return [(first, end) for first, end in [*parts, (first_ms, end_ms)] if first < end]


def hours_of(period: range) -> Iterator[range]:
    """The period, cut at each full hour of UTC."""
    for start_ms in range(floor_to(HOUR_MS, period.start), period.stop, HOUR_MS) if period else ():
        yield overlap(period, range(start_ms, start_ms + HOUR_MS))


def floor_to(step_ms: int, time_ms: int) -> int:
    return time_ms - time_ms % step_ms


def overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))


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
