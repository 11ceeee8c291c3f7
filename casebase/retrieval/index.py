"""Exact nearest neighbours under a weighted, standardised Euclidean distance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from casebase.retrieval.attribute import Attribute, Floats, table_of

# Bounds the rounding error of a float32 dot product, relative to the size of its terms.
FLOAT32_SLACK = 1e-5
# One case in this many is looked at first, to learn how near the k nearest must be.
SAMPLE_STRIDE = 32


@dataclass(frozen=True, slots=True)
class Matches:
    """Nearest first. A distance is the weighted root mean square of the gaps."""

    rows: NDArray[np.intp]
    distances: Floats
    gaps: Floats  # case minus query in standard deviations, by attribute; NaN if either is unknown


class Index:
    """Attributes that the query lacks are ignored. One that a case lacks counts as a random case's
    would on average, so that an incomplete case is neither favoured nor lost."""

    def __init__(
        self, attributes: Sequence[Attribute], table: Floats, weights: Mapping[str, float]
    ) -> None:
        present = np.isfinite(table)
        counts = np.maximum(present.sum(axis=0), 1)
        self.names = [attribute.name for attribute in attributes]
        self.centre = np.nansum(table, axis=0) / counts
        spread = np.sqrt(np.nansum((table - self.centre) ** 2, axis=0) / counts)
        self.scale = np.maximum(spread, [attribute.resolution for attribute in attributes])
        self.scores = (table - self.centre) / self.scale
        self.weights = np.array([weights.get(a.name, a.weight) for a in attributes])
        self.weights = self.weights * present.any(axis=0)
        self._weighted = np.flatnonzero(self.weights)
        columns = np.ascontiguousarray(self.scores[:, self._weighted].T, dtype=np.float32)
        self._columns = np.nan_to_num(columns)
        self._squares = np.nan_to_num(columns**2, nan=1.0)
        self._norms = self.weights[self._weighted].astype(np.float32) @ self._squares
        self._largest_norm = float(self._norms.max(initial=0))

    def __len__(self) -> int:
        return len(self.scores)

    def nearest(self, values: Mapping[str, float], k: int) -> Matches:
        """The `k` nearest cases, or none if the query has no attribute that carries weight."""
        query = (table_of([values], self.names)[0] - self.centre) / self.scale
        weights = self.weights * np.isfinite(query)
        if not weights.any():
            return Matches(np.empty(0, np.intp), np.empty(0), np.empty((0, len(query))))
        rows = self._shortlist(np.nan_to_num(query), weights, k)
        gaps = self.scores[rows] - query
        squares = np.where(np.isnan(gaps), 1 + np.nan_to_num(query) ** 2, gaps**2)
        distances = np.sqrt(squares @ weights / weights.sum())
        order = np.argsort(distances, kind="stable")[:k]
        return Matches(rows[order], distances[order], gaps[order])

    def _shortlist(self, query: Floats, weights: Floats, k: int) -> NDArray[np.intp]:
        """A few rows that surely hold the `k` nearest, from one pass in single precision."""
        if len(self) <= k * SAMPLE_STRIDE:
            return np.arange(len(self))
        # |case - query|² = |case|² - 2 case·query + |query|², and the last is the same for all.
        rough = (-2 * weights * query)[self._weighted].astype(np.float32) @ self._columns
        rough += self._norms
        for column in np.flatnonzero(weights[self._weighted] == 0):
            rough -= np.float32(self.weights[self._weighted[column]]) * self._squares[column]
        slack = FLOAT32_SLACK * (self._largest_norm + float(weights @ query**2))
        ceiling = np.partition(rough[::SAMPLE_STRIDE], k - 1)[k - 1]
        rows = np.flatnonzero(rough <= ceiling + slack)
        return rows[rough[rows] <= np.partition(rough[rows], k - 1)[k - 1] + slack]
