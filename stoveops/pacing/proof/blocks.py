"""Which of a block's cycles count, and what they add up to."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import pairwise
from math import isnan, nan
from statistics import fmean, median

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace

from stoveops.pacing.proof.design import TrialDesign
from stoveops.process.buckets import Buckets
from stoveops.process.combustion import SECONDS_PER_HOUR
from stoveops.process.figures import Figures
from stoveops.process.pacing import USUAL_DEMAND, Demand
from stoveops.process.periods import DAY_MS
from stoveops.process.signals import Phase
from stoveops.process.trial import BLAST_SHORTFALL

EVERY_CYCLE = slice(None)
LEAST_SWING = 20.0  # °C. Waste gas that rises less in a burn says nothing of the bricks.
FLUE_WARMING_MINUTES = 5  # of a burn, in which the waste gas shows the flue and not the bricks


class LeftOut(StrEnum):
    """Why a cycle does not count. A cold blast is never a reason: that is a result."""

    WASHOUT = "washout"
    BROKEN = "broken"  # a gap in the readings, a trip, a stop, or no blow at all
    METERS = "meters"
    MODE = "mode"
    FAILOVER = "failover"
    UPSET = "upset"


class Output(Struct, frozen=True):
    """What a cycle burnt and gave. Every field can be averaged over cycles."""

    gas: float  # Nm³
    heat: float  # GJ
    blast: float  # Nm³
    seconds: float  # on blast
    degree_seconds: float  # of the blast's temperature
    short_seconds: float  # with the blast short of the set point
    waste_gas_peak: float  # °C, which rises with the heat in the bricks. NaN if it failed.
    waste_gas_swing: float  # °C that it rose in the burn, which stored one blow's heat

    @property
    def gas_per_heat(self) -> float:
        return self.gas / self.heat

    @property
    def blast_flow(self) -> float:
        return self.blast / self.seconds * SECONDS_PER_HOUR

    @property
    def blast_temp(self) -> float:
        return self.degree_seconds / self.seconds

    @property
    def short_percent(self) -> float:
        return 100 * self.short_seconds / self.seconds


def output_of(figures: Figures, minutes: Buckets, set_point: float | None) -> Output | None:
    """`minutes` are the stove's, over its cycle. None if an instrument failed."""
    gas, heat, volume = figures.gas, figures.heat, figures.blast_volume
    seconds, temp = figures.blow_seconds, figures.blast_mean
    if not (figures.gas_per_heat and gas and heat and volume and seconds and temp):
        return None
    blow = minutes.during(Phase.ON_BLAST)
    short = blow.mean("blast_temp") < (set_point or 0) - BLAST_SHORTFALL
    short_seconds, peak = float(blow.seconds()[short].sum()), figures.waste_gas_peak or nan
    warming = minutes.during(Phase.ON_GAS).low("waste_gas_temp")[FLUE_WARMING_MINUTES:]
    swing = peak - float(np.fmin.reduce(warming, initial=nan))
    return Output(gas, heat, volume, seconds, temp * seconds, short_seconds, peak, swing)


def mean_output(outputs: Sequence[Output]) -> Output:
    return Output(*map(fmean, zip(*map(astuple, outputs), strict=True)))


class TrialCycle(Struct, frozen=True):
    stove: str
    start_ms: int  # its light-off
    output: Output | None
    left_out: LeftOut | None = None
    demand: Demand = USUAL_DEMAND  # that it ran under, with the set point in force


def wash_out(cycles: Sequence[TrialCycle], washout: int) -> list[TrialCycle]:
    """A cycle counts only after `washout` sound ones of its stove, under the same demand.

    Until then the stove may be living on heat that another controller, or an upset, left in it.
    """
    runs: dict[str, tuple[Demand, int]] = {}
    marked = []
    for cycle in sorted(cycles, key=lambda cycle: cycle.start_ms):
        demand, sound = runs.get(cycle.stove, (cycle.demand, 0))
        sound = sound if demand == cycle.demand else 0
        runs[cycle.stove] = (cycle.demand, 0 if cycle.left_out else sound + 1)
        early = sound < washout and not cycle.left_out
        marked.append(replace(cycle, left_out=LeftOut.WASHOUT) if early else cycle)
    return marked


class BlockResult(Struct, frozen=True):
    """A block whose last blow has ended."""

    number: int  # from 1, so that blocks 1 and 2 are the first pair
    candidate: bool
    stoves: tuple[str, ...]
    cycles: list[TrialCycle]  # lit in the block, oldest first, and washed out
    site_stamp: int = 0  # differs between blocks when the site file or a model does

    @property
    def counted(self) -> list[TrialCycle]:
        return [cycle for cycle in self.cycles if not cycle.left_out]

    @property
    def conditions(self) -> tuple[int, frozenset[Demand]]:
        """Two blocks can be compared only if these are the same."""
        return self.site_stamp, frozenset(cycle.demand for cycle in self.counted)

    def is_sound(self, design: TrialDesign) -> bool:
        """It ran under one demand, and at least half of each stove's planned cycles count."""
        if len(self.conditions[1]) != 1:
            return False
        return all(2 * len(outputs) >= design.measured for outputs in self._by_stove())

    def output(self, part: slice = EVERY_CYCLE) -> Output:
        """Of a mean cycle. Each stove weighs the same, since stoves and their meters differ."""
        return mean_output([mean_output(outputs[part]) for outputs in self._by_stove()])

    @property
    def drawn(self) -> float:
        """The share of its blast heat that came out of store, roughly. NaN if it is not known."""
        shares = [
            (earlier.waste_gas_peak - later.waste_gas_peak) / later.waste_gas_swing
            for outputs in self._by_stove()
            for earlier, later in pairwise(outputs)
            if later.waste_gas_swing > LEAST_SWING and not isnan(earlier.waste_gas_peak)
        ]
        return fmean(shares) if shares else nan

    @property
    def cycles_a_day(self) -> float | None:
        """Of all its stoves together."""
        starts = [[c.start_ms for c in self.cycles if c.stove == stove] for stove in self.stoves]
        periods_ms = [later - earlier for each in starts for earlier, later in pairwise(each)]
        return len(list(self._by_stove())) * DAY_MS / median(periods_ms) if periods_ms else None

    def _by_stove(self) -> Iterator[list[Output]]:
        counted = self.counted
        for stove in self.stoves:
            if stove not in counted[0].demand.out_of_service:
                yield [cycle.output for cycle in counted if cycle.stove == stove and cycle.output]
