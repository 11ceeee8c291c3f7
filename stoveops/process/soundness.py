"""Signs, in a burn or a blow that is over, that an instrument did not work through it."""

import numpy as np
from numpy.typing import NDArray

from stoveops.process.phases import BLAST_FLOWING, GAS_FLOWING
from stoveops.process.site import Site

# A working meter is noisy. A temperature can rest for a while, but a burn or a blow soon moves
# it. Pressures and valve positions may rightly stay put, so they are never called frozen.
FROZEN_SECONDS = {
    "gas_flow": 600,
    "air_flow": 600,
    "dome_temp": 1800,
    "waste_gas_temp": 1800,
    "blast_temp": 1200,
    "outlet_temp": 1200,
}
FLOWING = {"gas_flow": GAS_FLOWING, "air_flow": GAS_FLOWING, "blast_flow": BLAST_FLOWING}
# A mixer or a dome cap can hold a coarse reading exactly, this near to its set point.
HELD_WITHIN = 3.0  # °C


def is_frozen(
    site: Site, signal: str, time: NDArray[np.float64], values: NDArray[np.float64]
) -> bool:
    return bool(frozen_runs(site, signal, time, values))


def frozen_runs(
    site: Site, signal: str, time: NDArray[np.float64], values: NDArray[np.float64]
) -> list[tuple[int, int]]:
    """The first and last index of each. `time` is in seconds. A NaN among `values` ends a run."""
    if signal not in FROZEN_SECONDS:
        return []
    starts = np.flatnonzero(np.diff(values, prepend=np.inf))
    ends = np.append(starts[1:], len(values)) - 1
    stuck = time[ends] - time[starts] >= FROZEN_SECONDS[signal]
    held = {"blast_temp": site.battery.blast_set_point, "dome_temp": site.limits.dome_target}
    stuck &= abs(values[starts] - (held.get(signal) or -np.inf)) > HELD_WITHIN
    return list(zip(starts[stuck].tolist(), ends[stuck].tolist(), strict=True))
