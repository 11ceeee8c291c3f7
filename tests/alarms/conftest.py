from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from stoveops.alarms.models import Alarm, AlarmEvent
from stoveops.control import watchdog
from stoveops.control.intake import receive
from tests.support.shift import stretch


class Room:
    """A steady battery fed to the real tick, on a wall clock that keeps the plant's time."""

    def __init__(self, battery, monkeypatch):
        self.battery, self.now = battery, datetime(2026, 3, 14, 8, tzinfo=UTC)
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        self.feed(90)

    def feed(self, seconds, through=receive, **signals):
        """`signals` are S1's."""
        self.now += timedelta(seconds=seconds)
        through(self.battery, stretch(self.now, seconds, **signals))

    def heat(self, to=1405):
        """Take S1's dome there, slowly enough to be believed."""
        self.ramp("dome_temp", 1290, to)

    def cool(self):
        self.ramp("dome_temp", 1405, 1290)

    def ramp(self, signal, start, end):
        samples = []
        for step in range(100):
            self.now += timedelta(seconds=3)
            samples += stretch(self.now, 3, **{signal: start + (end - start) * min(step / 80, 1)})
        receive(self.battery, samples)

    def watch(self, seconds, each=lambda: None):
        for _ in range(0, seconds, 3):
            before = self.now
            each()
            self.now = before + timedelta(seconds=3)
            watchdog.look()

    @property
    def announced(self):
        return [
            str(event.alarm) for event in AlarmEvent.objects.filter(announced=True).order_by("pk")
        ]

    def alarm(self, kind="dome"):
        return Alarm.objects.get(kind=kind)


@pytest.fixture
def room(battery, monkeypatch):
    return Room(battery, monkeypatch)


@pytest.fixture
def hot(room):
    """S1's dome alarm is up and unacknowledged."""
    room.heat()
    return room
