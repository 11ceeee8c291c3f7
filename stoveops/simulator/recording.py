"""History from a simulated plant, as its own control system would have logged it."""

from collections.abc import Iterator
from datetime import datetime

from stoveops.process.combustion import SECONDS_PER_HOUR
from stoveops.process.history import History, history_from_samples
from stoveops.process.signals import Sample
from stoveops.process.trial import Decide
from stoveops.simulator.baselines import ReferenceExpert
from stoveops.simulator.battery import START, SimulatedBattery
from stoveops.simulator.design import Design


def reference_expert(design: Design) -> ReferenceExpert:
    return ReferenceExpert(design.site, design.usual_ratios())


def drive(
    battery: SimulatedBattery, hours: float, decide: Decide | None = None
) -> Iterator[Sample]:
    """The battery's next samples, under the reference expert unless told otherwise."""
    decide = decide or reference_expert(battery.design)
    for _ in range(round(hours * SECONDS_PER_HOUR / battery.site.battery.sample_seconds)):
        sample = battery.step()
        for stove, valves in decide(sample).items():
            battery.move(stove, valves)
        yield sample


def record_history(design: Design, seed: int, hours: float, start: datetime = START) -> History:
    return history_from_samples(drive(SimulatedBattery(design, seed, start), hours))
