"""When a meter and its soft meter disagree, tell a bad pressure gauge from a bad meter."""

from collections.abc import Sequence
from math import log
from statistics import median

from inference.profile.traits import LEAST_PRESSURE, ORIFICE_PRESSURE_POWER
from stoveops.process.phases import GAS_FLOWING
from stoveops.process.signals import Phase, Reading

LEAST_GAP = 0.08  # healthy gauges on one header differ by less, as a fraction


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
    if not others or getattr(own, signal) is None or flow < GAS_FLOWING or soft <= 0:
        return False
    gap = log(max(median(others), LEAST_PRESSURE) / max(getattr(own, signal), LEAST_PRESSURE))
    error = log(flow / soft)
    return abs(gap) > LEAST_GAP and abs(error - ORIFICE_PRESSURE_POWER * gap) < abs(error) / 2
