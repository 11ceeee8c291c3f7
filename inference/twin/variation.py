"""The randomness in a twin: how its copies differ, and how things drift within each."""

from collections.abc import Callable, Sequence

import numpy as np

from inference.profile.statistics import Floats
from inference.twin.model import Twin

NOISE_DOUBT = 0.25
WIDEST = 2.5  # standard deviations: no copy is a freak


class Variation:
    def __init__(self, seed: int, shape: tuple[int, int], seconds: float, randomise: float) -> None:
        self.rng = np.random.default_rng(seed)
        self.shape, self.seconds, self._randomise = shape, seconds, randomise

    def read(self, true: Floats, noise: Floats, steps_per_unit: int) -> Floats:
        """What an instrument shows."""
        shown = true + noise * self.rng.standard_normal(self.shape)
        return np.rint(shown * steps_per_unit) / steps_per_unit

    def offset(self, doubt: float, each_stove: bool = True) -> Floats:
        """How each copy departs from the fit."""
        shape = self.shape if each_stove else (self.shape[0], 1)
        return self._randomise * doubt * self.rng.standard_normal(shape).clip(-WIDEST, WIDEST)

    def factor(self, doubt: float, each_stove: bool = True) -> Floats:
        return np.exp(self.offset(doubt, each_stove))

    def noise(self, twin: Twin, signal: str) -> Floats:
        """A signal's noise in each copy. It is NaN where the plant has no such signal."""
        traits = [
            twin.profile.stoves[name].signals.get(signal) for name in twin.site.battery.stoves
        ]
        return np.array([t.noise if t else np.nan for t in traits]) * self.factor(NOISE_DOUBT)


class Drift:
    """Ornstein-Uhlenbeck processes about zero, one for each element of `spread`."""

    def __init__(self, vary: Variation, spread: Floats, memory_seconds: Floats | float) -> None:
        self._rng = vary.rng
        self._memory = np.exp(-vary.seconds / memory_seconds)
        self._kick = spread * np.sqrt(1 - self._memory**2)
        self.value = spread * self._rng.standard_normal(spread.shape)

    def step(self) -> Floats:
        kicks = self._kick * self._rng.standard_normal(self.value.shape)
        self.value = self._memory * self.value + kicks
        return self.value


def along_rows(xs: Floats, rows: Sequence[Sequence[float] | Floats]) -> Callable[[Floats], Floats]:
    """Interpolates each column of its argument, which must lie within `xs`, along its own row."""
    # Laid end to end, all the stoves' curves are looked up in one call.
    shifts = np.arange(len(rows)) * (xs[-1] - xs[0] + 1)
    all_xs, all_ys = (shifts[:, None] + xs).ravel(), np.concatenate(rows, dtype=np.float64)
    return lambda x: np.interp(x + shifts, all_xs, all_ys)
