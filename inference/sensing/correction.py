"""What a trusted meter has taught about its flow curve since the curve was fitted.

A Kalman filter over four terms of log(meter / curve): a constant, log opening, its square, and
log pressure. It is updated a few times a minute, so plain Python is quick enough.
"""

from math import sqrt
from operator import mul
from typing import Self

from msgspec import Struct

Terms = tuple[float, ...]


class Correction(Struct, frozen=True, array_like=True, gc=False):
    weights: Terms
    covariance: tuple[Terms, ...]

    @classmethod
    def unknown(cls, doubts: Terms) -> Self:
        """No correction yet, with this standard deviation on each weight."""
        size = len(doubts)
        rows = (tuple(doubts[i] ** 2 * (i == j) for j in range(size)) for i in range(size))
        return cls((0.0,) * size, tuple(rows))

    def at(self, terms: Terms) -> float:
        return sum(map(mul, self.weights, terms))

    def doubt(self, terms: Terms) -> float:
        """The standard deviation of `at`."""
        return sqrt(max(sum(map(mul, self._spread(terms), terms)), 0.0))

    def learn(self, terms: Terms, seen: float, noise: float, creep: float) -> Self:
        """After seeing one value with this `noise`, the constant having crept by about `creep`."""
        spread = self._spread(terms)
        variance = sum(map(mul, spread, terms)) + noise**2
        surprise = (seen - self.at(terms)) / variance
        rows = [
            [cell - mine * other / variance for cell, other in zip(row, spread, strict=True)]
            for row, mine in zip(self.covariance, spread, strict=True)
        ]
        rows[0][0] += creep**2
        weights = (w + s * surprise for w, s in zip(self.weights, spread, strict=True))
        return type(self)(tuple(weights), tuple(map(tuple, rows)))

    def _spread(self, terms: Terms) -> list[float]:
        return [sum(map(mul, row, terms)) for row in self.covariance]
