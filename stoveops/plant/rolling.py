"""Keep the rollups up with the readings, a few hours to a transaction."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.utils import timezone

from stoveops.plant import blocks, staleness
from stoveops.plant.blocks import LEVELS, MINUTES, Packed
from stoveops.plant.models import Stove
from stoveops.plant.prepared import fetch
from stoveops.plant.rollups import minutes_from_readings
from stoveops.plant.timeline import short_transaction
from stoveops.process.buckets import Buckets
from stoveops.process.periods import HOUR_MS, Stretch, widened, without
from stoveops.process.samples import to_ms

# Reading this many takes some 20 ms, for which live samples wait.
READINGS_PER_TRANSACTION = 3_600

_ENDS = """
    SELECT (SELECT MAX(time_ms) FROM plant_reading WHERE stove_id = stove.id),
        (SELECT MAX(end_ms) FROM plant_phasespan WHERE stove_id = stove.id),
        (SELECT latest_ms FROM plant_battery WHERE id = stove.battery_id)
    FROM plant_stove stove WHERE id = %s
"""


def roll_up(stove: Stove, between: Callable[[], None]) -> None:
    """Do all that there is to do. Any number of processes may, and may be killed at any point."""
    with short_transaction(stove.battery):
        staleness.move_tail(stove, _open_hour_ms(stove))
    while stove.stale_stretches.exists():
        with short_transaction(stove.battery):
            _redo_newest(stove)
        between()


def is_blank(stove: Stove, hours: Stretch) -> bool:
    """These hours are over, and nothing is known of them."""
    return hours[1] < to_ms(timezone.now()) and staleness.newest_ms(stove, *hours) is None


@contextmanager
def filling_blank(stove: Stove, hours: Stretch, minutes: Callable[[], Buckets]) -> Iterator[None]:
    """For an import, which has the readings at hand. Store them inside this, in one transaction.

    Another thread rolls them up while the database is busy with them.
    """
    coarser = _coarser_blocks(stove, hours)
    with ThreadPoolExecutor(1) as helper:
        packing = helper.submit(lambda: _repacked(hours, minutes(), coarser))
        yield
    for packed in packing.result():
        blocks.write(stove, packed)
    if staleness.tail_ms(stove) < hours[1]:
        staleness.move_tail(stove, hours[1], rolled_from_ms=hours[0])


def hours_per_transaction_ms(stove: Stove) -> int:
    seconds = READINGS_PER_TRANSACTION * stove.battery.site.battery.sample_seconds
    return max(int(seconds // 3600), 1) * HOUR_MS


def _open_hour_ms(stove: Stove) -> int:
    """The first hour in which a live reading could still arrive without a recut."""
    reading_ms, span_ms, live_ms = fetch(_ENDS, stove.pk)[0]
    can_extend = span_ms and span_ms + stove.battery.site.gap_seconds * 1000 > live_ms
    return (span_ms if can_extend else reading_ms or span_ms or 0) // HOUR_MS * HOUR_MS


def _redo_newest(stove: Stove) -> None:
    """Newest first, because after an upgrade people look at last week before last year."""
    if not (stale := stove.stale_stretches.order_by("-end_ms", "-first_ms").first()):
        return
    stale.delete()
    longest_ms = hours_per_transaction_ms(stove)
    pieces = staleness.pieces_with_history(stove, (stale.first_ms, stale.end_ms), longest_ms)
    if hours := next(pieces, None):
        minutes = minutes_from_readings(stove, *hours)
        for packed in _repacked(hours, minutes, _coarser_blocks(stove, hours)):
            blocks.write(stove, packed)
        staleness.add_stale(stove, stale.first_ms, hours[0])


def _coarser_blocks(stove: Stove, hours: Stretch) -> list[Buckets]:
    return [blocks.read(stove, level, *widened(hours, level.block_ms)) for level in LEVELS[1:]]


def _repacked(hours: Stretch, minutes: Buckets, coarser: list[Buckets]) -> list[Packed]:
    """Every level with these hours replaced. A level's buckets lie within the last one's blocks."""
    packed, buckets = [blocks.pack(MINUTES, *hours, minutes)], minutes
    for level, stored in zip(LEVELS[1:], coarser, strict=True):
        changed, whole = widened(hours, level.step_ms), widened(hours, level.block_ms)
        kept = [stored.between(*part) for part in without(whole, [changed])]
        buckets = Buckets.joined([*kept, buckets.between(*changed).widened(level.step_ms)])
        packed.append(blocks.pack(level, *whole, buckets))
    return packed
