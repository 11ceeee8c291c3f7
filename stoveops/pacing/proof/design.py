"""What a trial compares, for how long, and what it assumes of the gas."""

import secrets
from collections.abc import Callable, Sequence

from msgspec import Struct

from stoveops.process.combustion import CO_HEATING_VALUE, H2_HEATING_VALUE

CH4_HEATING_VALUE = 35_800.0  # kJ/Nm³, lower
CO2_DENSITY = 44.01 / 22.414  # kg/Nm³: its molar mass over an ideal gas's molar volume

# The fewest that can give an interval, with the two corrections that the report makes.
FEWEST_PAIRS = 6
MOST_PAIRS = 100
MOST_WASHOUT = 24
FEWEST_MEASURED = 2  # to see whether the stoves are still cooling
MOST_MEASURED = 24


class GasAnalysis(Struct, frozen=True):
    """% by volume, the rest being nitrogen and water. The default is a usual blast-furnace gas."""

    co: float = 24.0
    h2: float = 2.5
    co2: float = 20.5
    ch4: float = 0.0

    @property
    def heating_value(self) -> float:
        """MJ/Nm³, lower."""
        heat = self.co * CO_HEATING_VALUE + self.h2 * H2_HEATING_VALUE
        return (heat + self.ch4 * CH4_HEATING_VALUE) / 100 / 1000

    @property
    def stack_co2(self) -> float:
        """kg from each Nm³ that is burnt out, with the CO2 that was in it already."""
        return (self.co + self.co2 + self.ch4) / 100 * CO2_DENSITY


class TrialDesign(Struct, frozen=True):
    """Fixed before the first block, so that nobody can choose it to suit the data."""

    baseline: str
    candidate: str  # may be the same, to check the method
    washout: int = 2  # cycles of each stove at the start of a block, which are not counted
    measured: int = 4  # those that follow
    pairs: int = 15  # of blocks, after which the trial ends by itself
    advisory_counts: bool = False  # besides auto
    gas: GasAnalysis = GasAnalysis()

    @property
    def cycles(self) -> int:
        """Of each stove in a block."""
        return self.washout + self.measured

    def controller(self, candidate: bool) -> str:
        return self.candidate if candidate else self.baseline


def pair_of(block: int) -> int:
    """Both count from 1."""
    return (block + 1) // 2


def toss() -> bool:
    return secrets.choice((True, False))


def candidate_is_next(so_far: Sequence[bool], coin: Callable[[], bool]) -> bool:
    """Each pair of blocks has one of each controller, and a coin decides which goes first."""
    return not so_far[-1] if len(so_far) % 2 else coin()
