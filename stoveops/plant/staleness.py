"""Which of a stove's hours have changed since they were rolled up.

Everything from `Stove.rolled_ms` on is the tail, where live readings arrive without a word to
anyone. A change before it leaves a `StaleStretch`. Stretches are whole hours, without their end.
"""

from collections.abc import Iterator
from itertools import islice

from stoveops.plant.models import Rollup, StaleStretch, Stove
from stoveops.plant.prepared import execute, fetch
from stoveops.plant.readings import END_OF_TIME_MS
from stoveops.process.periods import MINUTE_MS, Stretch, hours_around

PIECES_FOR_A_PAGE = 2

_NEWEST = f"""SELECT
    (SELECT MAX(time_ms) FROM plant_reading WHERE stove_id = %s AND time_ms >= %s AND time_ms < %s),
    (SELECT MAX(start_ms) FROM plant_rollup
     WHERE stove_id = %s AND step_ms = {MINUTE_MS} AND start_ms >= %s AND start_ms < %s)
"""


def tail_ms(stove: Stove) -> int:
    return fetch("SELECT rolled_ms FROM plant_stove WHERE id = %s", stove.pk)[0][0]


def mark_stale(stove: Stove, first_ms: int, last_ms: int) -> None:
    """Call with the timeline locked, when readings between these times have changed."""
    first_ms, end_ms = hours_around(first_ms, last_ms)
    add_stale(stove, first_ms, min(end_ms, tail_ms(stove)))


def add_stale(stove: Stove, first_ms: int, end_ms: int) -> None:
    if first_ms < end_ms:
        stretch = StaleStretch(stove=stove, first_ms=first_ms, end_ms=end_ms)
        StaleStretch.objects.bulk_create([stretch], ignore_conflicts=True)


def move_tail(stove: Stove, to_ms: int, rolled_from_ms: int = END_OF_TIME_MS) -> None:
    """Call with the timeline locked. The hours that leave the tail turn stale, unless rolled up."""
    add_stale(stove, tail_ms(stove), min(to_ms, rolled_from_ms))
    execute("UPDATE plant_stove SET rolled_ms = %s WHERE id = %s", to_ms, stove.pk)


def stale_stretches(stove: Stove) -> list[Stretch]:
    """The tail among them. One query, so that it never sees half of a move of the tail."""
    rows = Stove.objects.filter(pk=stove.pk).values_list(
        "rolled_ms", "stale_stretches__first_ms", "stale_stretches__end_ms"
    )
    marked = [(first_ms, end_ms) for _, first_ms, end_ms in rows if first_ms is not None]
    return [*marked, (rows[0][0], END_OF_TIME_MS)]


def newest_ms(stove: Stove, first_ms: int = 0, end_ms: int = END_OF_TIME_MS) -> int | None:
    """The time of the newest reading in a stretch, or of its newest rolled-up hour if later."""
    times = fetch(_NEWEST, stove.pk, first_ms, end_ms, stove.pk, first_ms, end_ms)[0]
    return max((time_ms for time_ms in times if time_ms is not None), default=None)


def pieces_with_history(stove: Stove, hours: Stretch, longest_ms: int) -> Iterator[Stretch]:
    """A stretch in pieces, newest first, passing over empty years at no cost."""
    first_ms, end_ms = hours
    while first_ms < end_ms and (last_ms := newest_ms(stove, first_ms, end_ms)) is not None:
        top_ms = hours_around(last_ms, last_ms)[1]
        end_ms = max(first_ms, top_ms - longest_ms)
        yield end_ms, top_ms


def sealed_hours(stove: Stove, first_ms: int, end_ms: int) -> list[int]:
    """The hours whose readings were deleted, so that their rollups are all that is left."""
    sealed = Rollup.objects.filter(
        stove=stove, step_ms=MINUTE_MS, start_ms__gte=first_ms, start_ms__lt=end_ms, sealed=True
    )
    return list(sealed.values_list("start_ms", flat=True))


def newest_stale(stove: Stove, hours: Stretch, longest_ms: int) -> tuple[list[Stretch], bool]:
    """The few stale pieces that a page has time to read raw, and whether any are left over."""
    clipped = ((max(first, hours[0]), min(end, hours[1])) for first, end in stale_stretches(stove))
    pieces = (
        piece
        for stale in sorted(clipped, reverse=True)
        for piece in pieces_with_history(stove, stale, longest_ms)
    )
    return list(islice(pieces, PIECES_FOR_A_PAGE)), next(pieces, None) is not None
