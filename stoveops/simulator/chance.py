"""The simulator's randomness. How much is drawn never depends on a controller's moves, so two
controllers run with one seed meet the same gas, the same pressures and the same noise."""

import math
from collections.abc import Callable
from itertools import chain, repeat

import numpy as np

from stoveops.simulator.design import Wander

BLOCK = 2048  # numbers drawn at a time, which is far cheaper than singly

Normal = Callable[[], float]


def normals(rng: np.random.Generator) -> Normal:
    """A function that gives the next standard normal number."""
    blocks = (rng.standard_normal(size).tolist() for size in repeat(BLOCK))
    return chain.from_iterable(blocks).__next__


class Wanderer:
    """A factor about 1 that follows an Ornstein-Uhlenbeck process."""

    def __init__(self, wander: Wander, seconds: float, normal: Normal) -> None:
        self._normal = normal
        self._memory = math.exp(-seconds / (60 * wander.minutes))
        self._kick = wander.spread * math.sqrt(1 - self._memory**2)
        self._offset = wander.spread * normal()

    def step(self) -> float:
        self._offset = self._memory * self._offset + self._kick * self._normal()
        return 1 + self._offset
