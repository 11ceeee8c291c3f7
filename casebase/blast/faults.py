"""Judge from a stretch of history whether a sensor worked through it."""

import numpy as np

from casebase.blast.stretches import MIN_COVERAGE
from stoveops.process.history import StoveHistory
from stoveops.process.phases import BLAST_FLOWING, GAS_FLOWING
from stoveops.process.site import Site

MISSING, FROZEN, DEAD = "missing", "frozen", "dead"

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


def fault_of(site: Site, rows: StoveHistory, signal: str) -> str | None:
    values = rows[signal]
    present = np.isfinite(values)
    if present.sum() < max(1, MIN_COVERAGE * len(rows)):
        return MISSING
    time, values = rows.time[present], values[present]
    if signal in FLOWING and np.mean(values > FLOWING[signal]) < MIN_COVERAGE:
        return DEAD
    if signal in FROZEN_SECONDS:
        starts = np.flatnonzero(np.diff(values, prepend=np.inf))
        ends = np.append(starts[1:], len(values)) - 1
        stuck = values[starts[time[ends] - time[starts] >= FROZEN_SECONDS[signal]]]
        held = {"blast_temp": site.battery.blast_set_point, "dome_temp": site.limits.dome_target}
        if (abs(stuck - (held.get(signal) or -np.inf)) > HELD_WITHIN).any():
            return FROZEN
    return None
