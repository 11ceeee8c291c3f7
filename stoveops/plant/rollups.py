"""Read a stove's history in buckets of a minute or more. What is not rolled up yet is read raw."""

from collections.abc import Iterator, Sequence

import numpy as np

from stoveops.plant import blocks
from stoveops.plant.blocks import LEVELS, MINUTES, Level
from stoveops.plant.models import Stove
from stoveops.plant.readings import load_columns
from stoveops.plant.staleness import pieces_with_history, sealed_hours, stale_stretches
from stoveops.process.buckets import Buckets
from stoveops.process.periods import DAY_MS, HOUR_MS, MINUTE_MS, Stretch, widened, without
from stoveops.process.signals import SIGNALS


def load_buckets(
    stove: Stove,
    first_ms: int,
    end_ms: int,
    step_ms: int = MINUTE_MS,
    *,
    by_phase: bool = True,
    stale: Sequence[Stretch] | None = None,
) -> Buckets:
    """The minutes that start from `first_ms` up to `end_ms`, in steps of whole minutes.

    `stale` is for a caller in a hurry, which names the only stretches to be read raw.
    """
    if step_ms <= 0 or step_ms % MINUTE_MS:
        raise ValueError(f"A step is a whole number of minutes, not {step_ms} ms.")
    levels = [level for level in LEVELS if step_ms % level.step_ms == 0]
    stale = stale_stretches(stove) if stale is None else stale
    parts = _cover(stove, (first_ms, end_ms), levels, stale)
    return Buckets.joined(parts).widened(step_ms, by_phase=by_phase)


def minutes_from_readings(stove: Stove, first_ms: int, end_ms: int) -> Buckets:
    """Of whole hours, worked out afresh wherever the readings are still there."""
    table = load_columns(stove, ["phase", *SIGNALS], first_ms, end_ms - 1).T
    minutes = Buckets.of_readings(
        table[0].astype(np.int64), table[1], table[2:], stove.battery.site
    )
    if not (sealed := sealed_hours(stove, first_ms, end_ms)):
        return minutes
    stored = blocks.read(stove, MINUTES, first_ms, end_ms)
    fresh, kept = (np.isin(b.start_ms // HOUR_MS * HOUR_MS, sealed) for b in (minutes, stored))
    return Buckets.joined([minutes.rows(~fresh), stored.rows(kept)])


def _cover(
    stove: Stove, stretch: Stretch, levels: Sequence[Level], stale: Sequence[Stretch]
) -> Iterator[Buckets]:
    """The coarsest level gives what it can. Edges and stale parts fall to the finer ones."""
    if not levels:
        for hours in pieces_with_history(stove, widened(stretch, HOUR_MS), DAY_MS):
            yield minutes_from_readings(stove, *hours).between(*stretch)
        return
    *finer, level = levels
    holes = [widened(hole, level.step_ms) for hole in stale]
    if finer:
        holes += [widened((edge_ms, edge_ms), level.step_ms) for edge_ms in stretch]
    sound = without(stretch, holes)
    for part in sound:
        yield blocks.read(stove, level, *part)
    for part in without(stretch, sound):
        yield from _cover(stove, part, finer, stale)
