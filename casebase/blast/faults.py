"""Judge from a stretch of history whether a sensor worked through it."""

import numpy as np

from casebase.blast.stretches import MIN_COVERAGE
from stoveops.process.history import StoveHistory
from stoveops.process.site import Site
from stoveops.process.soundness import FLOWING, is_frozen

MISSING, FROZEN, DEAD = "missing", "frozen", "dead"


def fault_of(site: Site, rows: StoveHistory, signal: str) -> str | None:
    values = rows[signal]
    present = np.isfinite(values)
    if present.sum() < max(1, MIN_COVERAGE * len(rows)):
        return MISSING
    time, values = rows.time[present], values[present]
    if signal in FLOWING and np.mean(values > FLOWING[signal]) < MIN_COVERAGE:
        return DEAD
    return FROZEN if is_frozen(site, signal, time, values) else None
