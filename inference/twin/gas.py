"""The gas that a twin's copies are sent. Its strength moves the best ratio and the best flame."""

import numpy as np

from inference.profile.statistics import Floats
from inference.twin.model import typical_fuel
from inference.twin.variation import Drift, Variation
from stoveops.process.combustion import best_air_supply, burn

STRENGTH_RANGE = (0.7, 1.3)
MIXING_SECONDS = 60.0  # no main delivers a sudden change of quality
REFRESH_SECONDS = 9.0  # so the gas need not be worked out afresh more often than this


class GasSupply:
    """Arrays have a row for each copy, and one column."""

    def __init__(self, vary: Variation, wander: Floats, memory: Floats, mixing: Floats) -> None:
        self._every = max(1, round(REFRESH_SECONDS / vary.seconds))
        self._arriving = Drift(vary, wander, memory / self._every)
        self._mixed = min(1.0, self._every * vary.seconds / MIXING_SECONDS)
        self._mixing, self._steps = mixing, 0
        usual = typical_fuel(1.0, mixing)
        self._best_supply = best_air_supply(usual)
        self.usual_ratio = self._best_supply * usual.air_demand
        self._usual_flame = burn(usual, 1.0, self.usual_ratio).temp
        self.strength = np.exp(self._arriving.value)
        self._refresh()

    def step(self) -> None:
        self._steps += 1
        if self._steps % self._every == 0:
            self._refresh()

    def _refresh(self) -> None:
        arriving = np.exp(self._arriving.step()).clip(*STRENGTH_RANGE)
        self.strength = self.strength + self._mixed * (arriving - self.strength)
        self.fuel = typical_fuel(self.strength, self._mixing)
        self.best_flame = burn(self.fuel, 1.0, self._best_supply * self.fuel.air_demand).temp
        self.extra_flame = self.best_flame - self._usual_flame  # °C above the usual gas's
