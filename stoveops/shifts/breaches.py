"""When a reading was past the limit that was in force."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stoveops.process.buckets import Floats, Times
from stoveops.process.periods import MINUTE_MS
from stoveops.shifts.minutes import Minutes

BRIDGED_MINUTES = 2  # a reading that hovers at its limit is one breach, not many


class Breach(NamedTuple):
    stove: str  # empty for the gas header, which all stoves share
    signal: str
    start_ms: int
    minutes: int  # in which any reading was past the limit
    worst: float
    limit: float


def find_breaches(minutes: Minutes, limits: dict[str, Floats], period: range) -> list[Breach]:
    """`limits` has a value for each of the minutes."""
    pressure = np.fmin.reduce(minutes.gas_pressure_low, axis=0)
    lines = [("", "gas_pressure", pressure, limits["gas_pressure_min"], -1)]
    for line, stove in enumerate(minutes.stoves):
        lines += [
            (stove, "dome_temp", minutes.dome_high[line], limits["dome_max"], 1),
            (stove, "waste_gas_temp", minutes.waste_gas_high[line], limits["waste_gas_max"], 1),
        ]
    at = minutes.columns(period)
    found = [
        Breach(stove, signal, *run)
        for stove, signal, values, limit, side in lines
        for run in _runs(minutes.start_ms[at], values[at], limit[at], side)
    ]
    return sorted(found, key=lambda breach: breach.start_ms)


def _runs(
    start_ms: Times, values: Floats, limit: Floats, side: int
) -> Iterator[tuple[int, int, float, float]]:
    # Rollups keep single precision, in which a reading that equals the limit may seem past it.
    excess = side * (values.astype(np.float32) - limit.astype(np.float32))
    past = np.flatnonzero(excess > 0)
    apart = np.diff(start_ms[past]) > (1 + BRIDGED_MINUTES) * MINUTE_MS
    for run in np.split(past, np.flatnonzero(apart) + 1) if len(past) else ():
        worst = run[np.argmax(excess[run])]
        yield int(start_ms[run[0]]), len(run), float(values[worst]), float(limit[worst])
