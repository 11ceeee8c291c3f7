"""Readings in bulk, on their way from a file to the database."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stoveops.process.history import PHASE_CODES, StoveHistory
from stoveops.process.phases import BLAST_FLOWING, GAS_FLOWING, VALVE_OPEN
from stoveops.process.signals import SIGNALS, Phase, Signal

Times = NDArray[np.int64]  # ms since 1970
Values = NDArray[np.float64]
Mask = NDArray[np.bool_]

COLUMN_OF = {name: index for index, name in enumerate(SIGNALS)}

# Until rows are put together, NaN means that a tag was not logged, and these mean that it was.
BAD = np.inf
EMPTY = -np.inf


@dataclass(frozen=True, slots=True)
class Piece:
    """Some of one stove's tags at some times, in any order."""

    stove: str
    fields: tuple[str, ...]
    time: Times
    values: Values  # a column for each field

    def __getitem__(self, which: slice | Mask | NDArray[np.intp]) -> Self:
        return type(self)(self.stove, self.fields, self.time[which], self.values[which])


@dataclass(frozen=True, slots=True)
class Rows:
    """One stove's readings in time order, each time once."""

    time: Times
    phase: NDArray[np.int64]  # PHASE_CODES, or 0
    values: Values  # a column for each of SIGNALS, with NaN where it is missing
    bad: NDArray[np.int64]  # a bit for each of SIGNALS

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, which: slice | Mask | NDArray[np.intp]) -> Self:
        return type(self)(self.time[which], self.phase[which], self.values[which], self.bad[which])

    @classmethod
    def from_table(cls, table: Values) -> Self:
        """From columns of time, phase, each of SIGNALS and the bad bits."""
        time, phase, bad = table[:, [0, 1, -1]].astype(np.int64).T
        return cls(time, phase, table[:, 2:-1], bad)

    @classmethod
    def from_history(cls, history: StoveHistory) -> Self:
        values = np.column_stack([history[name] for name in SIGNALS])
        bad = np.column_stack([impossible(s, history[name]) for name, s in SIGNALS.items()])
        time = np.round(history.time * 1000).astype(np.int64)
        return cls(time, history.phase.astype(np.int64), np.where(bad, np.nan, values), bits(bad))


def bits(flags: Mask) -> NDArray[np.int64]:
    """A column for each signal, packed into a bit for each."""
    return flags @ (1 << np.arange(len(SIGNALS)))


def unpack_bits(packed: NDArray[np.int64]) -> Mask:
    return (packed[:, None] >> np.arange(len(SIGNALS))) & 1 == 1


def impossible(signal: Signal, values: Values) -> Mask:
    """`Signal.is_possible` for a column, negated. Missing values are not impossible."""
    return (values < signal.low) | (values > signal.high) | ((values == 0) & signal.zero_is_dead)


def infer_phases(values: Values) -> NDArray[np.int64]:
    """`process.phases.infer_phase` for many rows at once, as PHASE_CODES."""
    blast_flow, blast_temp, valve, flow = (
        values[:, COLUMN_OF[name]] for name in ("blast_flow", "blast_temp", "gas_valve", "gas_flow")
    )
    firing = np.where(np.isnan(valve), flow > GAS_FLOWING, valve > VALVE_OPEN)
    rules: list[tuple[Mask, int]] = [
        (blast_flow > BLAST_FLOWING, PHASE_CODES[Phase.ON_BLAST]),
        (np.isnan(valve) & np.isnan(flow), 0),
        (firing, PHASE_CODES[Phase.ON_GAS]),
        (np.isnan(blast_flow) & ~np.isnan(blast_temp), PHASE_CODES[Phase.ON_BLAST]),
    ]
    conditions, codes = zip(*rules, strict=True)
    return np.select(conditions, codes, PHASE_CODES[Phase.CHANGEOVER])
