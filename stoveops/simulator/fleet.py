"""Many simulated batteries on one clock, as a whole works or a load test has."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import cycle, islice

from stoveops.process.signals import Sample
from stoveops.simulator.battery import START, SimulatedBattery
from stoveops.simulator.design import Design

STAGGER_SECONDS = 1_237.0  # between timetables: no cycle is a multiple, so changeovers spread out


class Fleet:
    """`count` batteries, built to `designs` in turn, each with its own slug and weather."""

    def __init__(
        self, designs: Sequence[Design], count: int, seed: int = 0, start: datetime = START
    ) -> None:
        self.time = start
        self.batteries: dict[str, SimulatedBattery] = {}
        for index, design in enumerate(islice(cycle(designs), count)):
            slug = f"{design.site.battery.slug}-{index + 1}"
            self.batteries[slug] = SimulatedBattery(
                design.with_site(slug=slug), seed * count + index, start, index * STAGGER_SECONDS
            )

    def advance(self, seconds: float) -> list[tuple[str, Sample]]:
        """Every sample that falls due, with its battery's slug. Each has its own sample period."""
        self.time += timedelta(seconds=seconds)
        samples = []
        for slug, battery in self.batteries.items():
            while battery.time + battery.period <= self.time:
                samples.append((slug, battery.step()))
        return samples
