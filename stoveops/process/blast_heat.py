"""The heat that each stove gave to the blast. Reports, cycles and trials all count it this way."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stoveops.process.buckets import Buckets, Floats, Times
from stoveops.process.combustion import Quantity, air_heat
from stoveops.process.periods import MINUTE_MS
from stoveops.process.phases import BLAST_FLOWING
from stoveops.process.signals import Phase

# Few plants log the cold blast. One fixed reference keeps all of a plant's cycles comparable.
COLD_BLAST = 200.0  # °C
KJ_PER_GJ = 1e6
# A handover is over within this time. Stoves that overlap for longer are blowing in parallel.
HANDOVER_MS = 10 * MINUTE_MS
OVERLAPPING = 1.1  # stoves on blast, on average over a minute: more than uneven sampling gives
SAME_METER_WITHIN = 1e-5  # as a share of the flow


class Blown(NamedTuple):
    """A stove's minutes on blast. Where flow or temperature failed, all three are 0."""

    start_ms: Times
    seconds: Floats  # that volume and heat cover
    volume: Floats  # Nm³
    heat: Floats  # GJ


def blast_heat(volume: Quantity, temp: Quantity) -> Quantity:
    """GJ that it takes to bring `volume` Nm³ of cold blast to `temp` °C."""
    return volume * (air_heat(temp) - air_heat(COLD_BLAST)) / KJ_PER_GJ


def blown_by_stove(minutes: Mapping[str, Buckets]) -> dict[str, Blown]:
    """From every stove's minutes, best with HANDOVER_MS to spare at either end."""
    blows = [own.during(Phase.ON_BLAST) for own in minutes.values()]
    grid = np.unique(np.concatenate([blow.start_ms for blow in blows]))
    places = [np.searchsorted(grid, blow.start_ms) for blow in blows]
    shares, flows = np.zeros((2, len(blows), len(grid)))
    for stove, (blow, place) in enumerate(zip(blows, places, strict=True)):
        shares[stove, place] = np.minimum(blow.seconds() / 60, 1)
        flows[stove, place] = blow.mean("blast_flow")
    counted = _times_counted(grid, shares, flows)
    return {
        name: _blown(blow, counted[place])
        for name, blow, place in zip(minutes, blows, places, strict=True)
    }


def _blown(blow: Buckets, counted: Floats) -> Blown:
    flow, temp = blow.mean("blast_flow"), blow.mean("blast_temp")
    good = (flow > BLAST_FLOWING) & ~np.isnan(temp)
    seconds = np.minimum(blow.seconds("blast_flow"), blow.seconds("blast_temp")) * good
    volume = np.where(good, flow * seconds / 3600 / counted, 0)
    return Blown(blow.start_ms, seconds, volume, np.where(good, blast_heat(volume, temp), 0))


def _times_counted(grid: Times, shares: Floats, flows: Floats) -> Floats:
    """How many times over the stoves' readings count each minute's blast.

    With a meter for each stove, two on blast each show their part. With one meter in the main,
    both show all of it. The flow before or after a handover tells which. Stoves that blow in
    parallel share a meter if they read alike.
    """
    blowing = shares.sum(axis=0)
    shown = (shares * flows).sum(axis=0)
    on_blast = np.where(shares > 0, flows, np.nan)
    lowest, highest = np.fmin.reduce(on_blast, axis=0), np.fmax.reduce(on_blast, axis=0)
    alone = ((shares > 0).sum(axis=0) == 1) & (highest > BLAST_FLOWING)
    level = _nearest(grid, alone, highest)
    one_meter = np.where(
        np.isnan(level + shown),
        (highest - lowest <= SAME_METER_WITHIN * highest) | np.isnan(shown),
        shown > level * (1 + blowing) / 2,
    )
    return np.where(one_meter & (blowing > OVERLAPPING), blowing, 1.0)


def _nearest(grid: Times, known: NDArray[np.bool_], values: Floats) -> Floats:
    """For each minute, the nearest known value within a handover, or NaN."""
    if not known.any():
        return np.full(len(grid), np.nan)
    times = grid[known]
    nearest = np.searchsorted((times[1:] + times[:-1]) / 2, grid)
    return np.where(abs(times[nearest] - grid) <= HANDOVER_MS, values[known][nearest], np.nan)
