"""When a meter and its soft meter disagree, tell a bad pressure gauge from a bad meter."""

from collections.abc import Sequence
from math import log
from statistics import median

from inference.profile.traits import LEAST_PRESSURE, ORIFICE_PRESSURE_POWER
from stoveops.process.phases import GAS_FLOWING
from stoveops.process.signals import Phase, Reading

# Healthy gauges on one header differ by less than either.
LEAST_GAP_SHARE, LEAST_GAP = 0.08, 0.3  # and kPa


def gauge_is_astray(
    signal: str, own: Reading, battery: Sequence[Reading], flow: float, soft: float
) -> bool:
    """Whether the other burning stoves' pressure would put the soft meter right."""
    others = [
        pressure
        for reading in battery
        if reading is not own
        and reading.phase is Phase.ON_GAS
        and (pressure := getattr(reading, signal)) is not None
    ]
    mine = getattr(own, signal)
    if not others or mine is None or flow < GAS_FLOWING or soft <= 0:
        return False
    theirs = median(others)
    if abs(theirs - mine) < max(LEAST_GAP, LEAST_GAP_SHARE * theirs):
        return False
    error = log(flow / soft)
    blamed = ORIFICE_PRESSURE_POWER * log(max(theirs, LEAST_PRESSURE) / max(mine, LEAST_PRESSURE))
    return abs(error - blamed) < abs(error) / 2
