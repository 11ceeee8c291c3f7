"""A stove's readings boiled down to buckets of time, which keep the extremes and add up exactly."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stoveops.process.history import PHASE_CODES, StoveHistory
from stoveops.process.periods import HOUR_MS, MINUTE_MS
from stoveops.process.signals import SIGNALS, Phase
from stoveops.process.site import Site

ANY = "any"  # a column that every reading fills, so its count and seconds are the readings' own
COLUMNS = {name: index for index, name in enumerate([*SIGNALS, ANY])}
LOW, HIGH, MEAN, COUNT, SECONDS = range(5)
STATISTICS = 5
PHASE_SLOTS = 8  # more than there are phase codes

Floats = NDArray[np.float64]
Times = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Buckets:
    """A row for each bucket and phase that has readings, in time order. A gap has no row.

    Missing and bad values count for nothing: where all were, `low`, `high` and `mean` are NaN.
    """

    start_ms: Times
    phase: NDArray[np.int8]  # PHASE_CODES; 0 is unknown, or all phases together
    table: NDArray[np.floating]  # statistic, column, row

    def __len__(self) -> int:
        return len(self.start_ms)

    def low(self, signal: str) -> Floats:
        return self._column(LOW, signal)

    def high(self, signal: str) -> Floats:
        return self._column(HIGH, signal)

    def mean(self, signal: str) -> Floats:
        """Weighted by time."""
        return self._column(MEAN, signal)

    def count(self, signal: str = ANY) -> Floats:
        return self._column(COUNT, signal)

    def seconds(self, signal: str = ANY) -> Floats:
        """The time that the good values stand for."""
        return self._column(SECONDS, signal)

    def volume(self, flow: str) -> Floats:
        """Nm³ that passed in that time."""
        return self.mean(flow) * self.seconds(flow) / 3600

    def rows(self, which: slice | NDArray[np.bool_] | NDArray[np.intp]) -> Self:
        return type(self)(self.start_ms[which], self.phase[which], self.table[:, :, which])

    def between(self, first_ms: int, end_ms: int) -> Self:
        """The buckets that start from `first_ms` up to, but not at, `end_ms`."""
        return self.rows(slice(*np.searchsorted(self.start_ms, (first_ms, end_ms))))

    def during(self, phase: Phase) -> Self:
        return self.rows(self.phase == PHASE_CODES[phase])

    def widened(self, step_ms: int, *, by_phase: bool = True) -> Self:
        """In buckets that start at multiples of `step_ms` since 1970."""
        start_ms = self.start_ms // step_ms * step_ms
        return self._grouped(start_ms, self.phase if by_phase else np.zeros_like(self.phase))

    def whole(self) -> Self:
        """All in one row, or in none if there are no readings."""
        return self._grouped(np.repeat(self.start_ms[:1], len(self)), np.zeros_like(self.phase))

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """Of stretches that do not overlap, in any order."""
        known = sorted(filter(len, parts), key=lambda part: part.start_ms[0])
        if not known:
            table = np.empty((STATISTICS, len(COLUMNS), 0))
            return cls(np.empty(0, np.int64), np.empty(0, np.int8), table)
        joined = cls(
            np.concatenate([part.start_ms for part in known]),
            np.concatenate([part.phase for part in known]),
            np.concatenate([part.table for part in known], axis=2),
        )
        interleaved = (np.diff(joined.start_ms) < 0).any()
        return joined.rows(np.argsort(joined.start_ms, kind="stable")) if interleaved else joined

    @classmethod
    def of_readings(cls, time_ms: Times, phase: NDArray, values: Floats, site: Site) -> Self:
        """The minutes of readings in time order. `values` has a row for each of SIGNALS."""
        if not len(time_ms):
            return cls.joined([])
        columns = np.ones((len(COLUMNS), len(time_ms)))
        columns[:-1] = values
        good = ~np.isnan(columns)
        seconds = good * _seconds_each(time_ms, site)
        statistics = (columns, columns, columns, good, seconds)
        return cls(*_reduce(time_ms // MINUTE_MS * MINUTE_MS, phase.astype(np.int8), statistics))

    @classmethod
    def of_history(cls, history: StoveHistory, site: Site) -> Self:
        time_ms = np.rint(history.time * 1000).astype(np.int64)
        values = np.array([history[name] for name in SIGNALS])
        return cls.of_readings(time_ms, history.phase, values, site)

    def _column(self, statistic: int, signal: str) -> Floats:
        return self.table[statistic, COLUMNS[signal]].astype(np.float64)

    def _grouped(self, start_ms: Times, phase: NDArray[np.int8]) -> Self:
        return type(self)(*_reduce(start_ms, phase, self.table)) if len(self) else self


def _seconds_each(time_ms: Times, site: Site) -> Floats:
    """A reading stands until the next, and one before a gap for as long as the one before it.

    No hour looks into its neighbours, so a late reading changes only its own.
    """
    steps = np.diff(time_ms) / 1000
    steps[(steps > site.gap_seconds) | (np.diff(time_ms // HOUR_MS) != 0)] = np.nan
    after, before = np.append(steps, np.nan), np.append(np.nan, steps)
    return np.nan_to_num(np.where(np.isnan(after), before, after), nan=site.battery.sample_seconds)


def _reduce(
    start_ms: Times, phase: NDArray[np.int8], statistics: Iterable[NDArray]
) -> tuple[Times, NDArray[np.int8], Floats]:
    """Gather the rows that share a start and a phase."""
    key = start_ms * PHASE_SLOTS + phase
    # Runs first: sorting the few that they leave costs far less than sorting every reading.
    firsts = np.flatnonzero(np.diff(key, prepend=key[0] - 1))
    key, table = key[firsts], _reduce_runs(firsts, statistics)
    if (np.diff(key) < 0).any():
        order = np.argsort(key, kind="stable")
        key, firsts = np.unique(key[order], return_index=True)
        table = _reduce_runs(firsts, table[:, :, order])
    return key // PHASE_SLOTS, (key % PHASE_SLOTS).astype(np.int8), table


def _reduce_runs(firsts: NDArray[np.intp], statistics: Iterable[NDArray]) -> Floats:
    low, high, mean, count, seconds = statistics

    def total(values: NDArray) -> Floats:
        return np.add.reduceat(values, firsts, axis=1, dtype=np.float64)

    all_seconds = total(seconds)
    with np.errstate(invalid="ignore"):
        means = total(np.where(seconds > 0, mean * seconds, 0)) / all_seconds
    lows, highs = np.fmin.reduceat(low, firsts, axis=1), np.fmax.reduceat(high, firsts, axis=1)
    return np.array([lows, highs, means, total(count), all_seconds])
