"""What pacing remembers of a battery between samples."""

from msgspec import Struct, field

from inference.heat.following import Store, Stretch
from inference.heat.timetable import Timetable
from stoveops.process.advice import Pace
from stoveops.process.pacing import USUAL_DEMAND, Demand, Plan, Verdict
from stoveops.process.signals import Phase

MEANS = 6  # the fields of a Stretch after its phase and its length


class Gathering(Struct, array_like=True):
    """A stove's readings since the last stretch."""

    phase: Phase
    sums: list[float] = field(default_factory=lambda: [0.0] * MEANS)
    counts: list[int] = field(default_factory=lambda: [0] * MEANS)

    def add(self, *values: float | None) -> None:
        for index, value in enumerate(values):
            if value is not None:
                self.sums[index] += value
                self.counts[index] += 1

    def stretch(self, seconds: float, flow: float) -> Stretch:
        """`flow` stands in where the blast was not metered."""
        rate, dome, waste_gas, metered, blast, outlet = (
            total / count if count else None
            for total, count in zip(self.sums, self.counts, strict=True)
        )
        flow = flow if metered is None else metered
        return Stretch(self.phase, seconds, rate, dome, waste_gas, flow, blast, outlet)


class HeatMemory(Struct, array_like=True):
    time: float = 0.0  # of the last sample
    followed: float = 0.0  # the time that `stores` are for
    gathered: dict[str, Gathering] = {}
    stores: dict[str, Store] = {}
    timetable: Timetable = field(default_factory=Timetable)
    flow: float = 1.0  # of blast over the usual, of late
    day_flow: float = 1.0
    mixed_to: float = 0.0  # °C at which the mixer held the last blow
    extra_margin: float = 0.0  # °C, learned from how often the blast fell short
    short: float = 0.0  # seconds of this turn
    strained: list[str] = []  # stoves that pacing could not make ready, or did not fire
    gas_by_rate: dict[str, float] = {}  # each stove's gas flow at a firing rate of 1, of late
    gas_left: float = 1.0  # share that a weak gas main leaves to the stoves that can wait
    demand: Demand = USUAL_DEMAND
    paces: dict[str, Pace] = {}
    plan: Plan | None = None
    verdict: Verdict | None = None
