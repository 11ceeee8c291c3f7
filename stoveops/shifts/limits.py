"""The limits that were in force at any time."""

import numpy as np
from numpy.typing import NDArray

from stoveops.plant.models import Battery

NAMES = ("dome_max", "waste_gas_max", "gas_pressure_min")


def note_limits(battery: Battery) -> None:
    last = battery.past_limits.last()
    if last is None or last.limits != _present(battery):
        battery.past_limits.create(since_ms=battery.now_ms, limits=_present(battery))


def limits_at(battery: Battery, times_ms: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
    """By name. History from before the first note is judged by the first limits known."""
    notes = list(battery.past_limits.order_by("since_ms", "pk").values_list("since_ms", "limits"))
    since_ms, limits = zip(*notes or [(0, _present(battery))], strict=True)
    which = np.searchsorted(since_ms[1:], times_ms, "right")
    return {name: np.array([one[name] for one in limits])[which] for name in NAMES}


def _present(battery: Battery) -> dict[str, float]:
    return {name: getattr(battery.site.limits, name) for name in NAMES}
