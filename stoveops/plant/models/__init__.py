from stoveops.plant.models.battery import Battery, SetPointChange, Stove
from stoveops.plant.models.history import Cycle, PhaseSpan, Reading
from stoveops.plant.models.rollups import Rollup, StaleStretch

__all__ = [
    "Battery",
    "Cycle",
    "PhaseSpan",
    "Reading",
    "Rollup",
    "SetPointChange",
    "StaleStretch",
    "Stove",
]
