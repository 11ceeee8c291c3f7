from datetime import timedelta

import pytest
from django.utils import timezone
from msgspec.structs import replace

from stoveops.control.desk import Desk
from stoveops.control.intake import receive
from stoveops.control.models import Command, LinkStatus
from stoveops.control.panel import build_panel
from stoveops.plant.sites import save_site
from stoveops.process.advice import Valves
from stoveops.process.signals import Phase
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO


class Rig:
    """A simulated battery fed to the real tick, on a wall clock that keeps the plant's time."""

    def __init__(self, monkeypatch):
        self.plant = SimulatedBattery(DEMO.with_dome_out_of_reach(), seed=3)
        self.battery = save_site(self.plant.design.site_text, "tests")
        self.sample = self.plant.step()
        self.now = self.sample.time
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        self.feed(80)
        burning = (it for it in self.sample.readings if it.phase is Phase.ON_GAS)
        self.name = min(burning, key=lambda reading: reading.waste_gas_temp).stove
        self.stove = self.battery.stoves_by_name[self.name]

    def feed(self, samples=1, late=0, **signals):
        """Several samples go as one batch, of which only the last is fresh."""
        batch = [self.plant.step() for _ in range(samples)]
        for sample in batch:
            sample.readings = [replace(reading, **signals) for reading in sample.readings]
        self.sample = batch[-1]
        self.now = self.sample.time + timedelta(seconds=late)
        receive(self.battery, batch)

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def enable_writes(self):
        LinkStatus.objects.update_or_create(battery=self.battery, defaults={"writes_enabled": True})

    def write_commands(self):
        """Stand in for the collector, which has tests of its own."""
        for command in Command.objects.filter(status="pending"):
            self.plant.move(command.stove.name, command.valves)
        Command.objects.filter(status="pending").update(status="confirmed")

    def upset(self, by=3):
        """Knock the gas valve off its place, and give the recommendation that follows."""
        self.plant.move(self.name, Valves(gas=self.reading.gas_valve + by))
        self.feed(60)
        for _ in range(40):
            standing = self.control.recommendation
            if standing and abs(standing.gas_valve - self.reading.gas_valve) > 1.2:
                return standing
            self.feed()
        raise AssertionError("No recommendation followed the upset")

    @property
    def reading(self):
        return next(it for it in self.sample.readings if it.stove == self.name)

    @property
    def control(self):
        return Desk.load(self.battery.pk).controls[self.name]

    @property
    def panel(self):
        return build_panel(Desk.load(self.battery.pk))


@pytest.fixture
def rig(db, monkeypatch):
    return Rig(monkeypatch)
