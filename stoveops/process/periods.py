"""Arithmetic on times, in milliseconds since 1970. No period includes its end."""

from collections.abc import Iterable, Iterator

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS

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
