import random
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from stoveops.control import equipment, modes
from stoveops.control.desk import Desk
from stoveops.control.intake import receive
from stoveops.control.loop.setup import Setup
from stoveops.control.models import LinkStatus
from stoveops.pacing.judging import follow_trials
from stoveops.plant.models import Battery
from stoveops.plant.sites import save_site
from stoveops.process.signals import Phase, Reading, Sample
from tests.support.plant import BURNING, SITE_FILE
from tests.support.rig import Scripted

QUICK_SITE = SITE_FILE.replace(
    "on_gas_minutes = 110\non_blast_minutes = 60",
    "on_gas_minutes = 12\non_blast_minutes = 8\nsample_seconds = 60\nblast_set_point = 1180",
)
TIMETABLE = [Phase.CHANGEOVER] * 2 + [Phase.ON_GAS] * 12 + [Phase.CHANGEOVER] * 2
TIMETABLE += [Phase.ON_BLAST] * 8
BLOWING = {"dome_temp": 1290.0, "waste_gas_temp": 250.0, "blast_temp": 1180.0, "blast_flow": 60e3}
FIRING = {"expert": 1.0, "optimizer": 0.95, "rl": 1.0}
# Powers of the firing rate, so that the sensor checks find the meters true.
FOLLOWS = {"gas_flow": 1, "air_flow": 1, "gas_pressure": 2, "air_pressure": 2}


class Works:
    """A battery with 24-minute cycles under the real tick. Its optimizer burns 5% less gas."""

    def __init__(self, monkeypatch):
        self.now, self.minute = datetime(2026, 3, 14, 8, tzinfo=UTC), 0
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        self.pk = save_site(QUICK_SITE, "tests").pk
        self.optimizer = Scripted("optimizer")
        self.equip(self.optimizer, Scripted("rl"))
        self.held = {}  # signals that show these values, with no noise
        self._noise = random.Random(0)
        self.feed(4)

    @property
    def battery(self):
        return Battery.objects.get(pk=self.pk)

    @property
    def desk(self):
        return Desk.load(self.pk)

    @property
    def mains(self):
        return {name: control.main for name, control in self.desk.controls.items()}

    def equip(self, *controllers):
        """`rl` is in service, but was not found fit."""
        setup = Setup(self.battery.site, None, controllers, ranking=["optimizer"])
        equipment.loaded[self.pk] = equipment.Equipment(setup, {"revision": self.battery.revision})

    def start_auto(self, user, stoves=("S1", "S2", "S3")):
        LinkStatus.objects.update_or_create(battery_id=self.pk, defaults={"writes_enabled": True})
        for name in stoves:
            modes.start_auto(self.battery.stoves_by_name[name], user, 600, (20, 95))

    def phase(self, name):
        return TIMETABLE[(self.minute + 8 * int(name[1])) % len(TIMETABLE)]

    def feed(self, minutes=2):
        desk = self.desk
        receive(desk.battery, [self._sample(desk) for _ in range(minutes)])

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def run(self, minutes, chore=follow_trials):
        """Ticks come often enough to keep auto, and the chore about as often as in service."""
        for _ in range(minutes // 4):
            self.feed()
            self.feed()
            chore(self.battery)

    def _sample(self, desk):
        self.now, self.minute = self.now + timedelta(minutes=1), self.minute + 1
        return Sample(self.now, [self._reading(*each) for each in desk.controls.items()])

    def _reading(self, name, control):
        phase, rate = self.phase(name), FIRING[control.main]
        signals = {"dome_temp": 1290.0, "waste_gas_temp": 250.0}
        if phase is Phase.ON_GAS:
            signals = {key: value * rate ** FOLLOWS.get(key, 0) for key, value in BURNING.items()}
        elif phase is Phase.ON_BLAST:
            signals = BLOWING
        noisy = {key: it * self._noise.gauss(1, 2e-4) for key, it in signals.items()}
        return Reading(name, phase, **{key: self.held.get(key, it) for key, it in noisy.items()})


@pytest.fixture
def works(db, monkeypatch):
    return Works(monkeypatch)
