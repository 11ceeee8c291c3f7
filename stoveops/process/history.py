"""A stretch of one stove's readings as columns: what everything that learns is given."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stoveops.process.signals import SIGNALS, Phase, Reading, Sample

# Stored in the database and in arrays, so a code never changes its meaning. 0 is unknown.
PHASE_CODES = {Phase.ON_GAS: 1, Phase.ON_BLAST: 2, Phase.CHANGEOVER: 3, Phase.BOTTLED: 4}
PHASES_BY_CODE = {code: phase for phase, code in PHASE_CODES.items()}


@dataclass(frozen=True, slots=True)
class StoveHistory:
    """Readings in time order. Every signal has a column, with NaN where it is missing or bad."""

    time: NDArray[np.float64]  # seconds since 1970
    phase: NDArray[np.int8]  # PHASE_CODES
    signals: dict[str, NDArray[np.float64]]

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, signal: str) -> NDArray[np.float64]:
        return self.signals[signal]

    def rows(self, which: slice | NDArray[np.bool_] | NDArray[np.intp]) -> Self:
        columns = {name: column[which] for name, column in self.signals.items()}
        return type(self)(self.time[which], self.phase[which], columns)

    def between(self, start: float, end: float) -> Self:
        """The readings from `start` up to, but not at, `end`."""
        first, last = np.searchsorted(self.time, (start, end))
        return self.rows(slice(first, last))

    def runs(self, phase: Phase, gap_seconds: float) -> list[Self]:
        """Each unbroken stretch in one phase, such as every burn."""
        breaks = np.flatnonzero((np.diff(self.phase) != 0) | (np.diff(self.time) > gap_seconds))
        edges = [0, *(breaks + 1), len(self)]
        return [
            self.rows(slice(first, last))
            for first, last in pairwise(edges)
            if last > first and self.phase[first] == PHASE_CODES[phase]
        ]

    @classmethod
    def from_table(cls, table: NDArray[np.float64]) -> Self:
        """From rows of time, phase code and then each of SIGNALS."""
        time, phase, *columns = np.ascontiguousarray(table.reshape(-1, 2 + len(SIGNALS)).T)
        return cls(time, phase.astype(np.int8), dict(zip(SIGNALS, columns, strict=True)))


History = dict[str, StoveHistory]  # by stove name


def table_row(time: float, reading: Reading) -> tuple[float | None, ...]:
    phase = PHASE_CODES[reading.phase] if reading.phase else 0
    return (time, phase, *(getattr(reading, name) for name in SIGNALS))


def history_from_samples(samples: Iterable[Sample]) -> History:
    tables: dict[str, list[tuple[float | None, ...]]] = {}
    for sample in samples:
        time = sample.time.timestamp()
        for reading in sample.readings:
            tables.setdefault(reading.stove, []).append(table_row(time, reading))
    return {
        stove: StoveHistory.from_table(np.array(rows, dtype=np.float64))
        for stove, rows in tables.items()
    }
