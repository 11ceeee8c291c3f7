"""Shifts that have been worked: a clock to set, and an advice log whose sums are known."""

from datetime import UTC, datetime
from html import unescape

from django.utils import timezone
from django.utils.html import strip_tags

from stoveops.audit.models import AuditEntry
from stoveops.control.models import AdviceRecord, ControlLoop
from stoveops.plant.models import Battery
from stoveops.plant.readings import merge_readings
from stoveops.process.samples import from_ms, to_ms
from tests.support.plant import reading
from tests.support.steady import START_MS


def at(hours=0, minutes=0):
    """So long after the start of `steady_history`, which is 01:00 in the test plant's zone."""
    return START_MS + round((hours * 60 + minutes) * 60_000)


def utc(*fields):
    return to_ms(datetime(*fields, tzinfo=UTC))


class Clock:
    def __init__(self, monkeypatch, ms):
        self.ms = ms
        monkeypatch.setattr(timezone, "now", self.now)
        # The field holds its own reference to the real function.
        monkeypatch.setattr(AuditEntry._meta.get_field("time"), "get_default", self.now)

    def now(self):
        return from_ms(self.ms)


def advise(battery, period, tick, stove="S1", step_ms=30_000):
    """`tick(minute)` gives each tick's mode, readings and the controllers' moves."""
    readings, advice = [], []
    for time_ms in period[::step_ms]:
        row = {"mode": "advisory", "controller": "expert", "suspect": 0}
        row |= tick((time_ms - period.start) / 60_000)
        valve, dome = row.pop("valve", 55.0), row.pop("dome", 1300.0)
        row |= {name: valve + row[name] for name in ("expert", "rl", "cbr") if name in row}
        readings.append((time_ms, reading(stove, gas_valve=valve, dome_temp=dome)))
        advice.append(AdviceRecord(stove=battery.stoves_by_name[stove], time_ms=time_ms, **row))
    merge_readings(battery, readings)
    AdviceRecord.objects.bulk_create(advice)
    battery.latest_ms = max(battery.latest_ms, readings[-1][0])
    Battery.objects.filter(pk=battery.pk).update(latest_ms=battery.latest_ms)
    ControlLoop.objects.update_or_create(battery=battery, defaults={"time_ms": battery.latest_ms})


def quarrel(minute):
    """Each hour: two disagreements of 2 min, 6 min of both cutting, and 50 of both holding.

    At minute 10 the expert adds gas, the valve opens by 1 %, and the dome gains 5 °C in 5 min.
    At minute 30 the expert cuts, RL adds, the valve stays, and the dome goes on falling.
    """
    minute %= 60
    expert = 1 if 10 <= minute < 12 else -1 if 30 <= minute < 32 or 40 <= minute < 46 else 0
    rl = 1 if 30 <= minute < 32 else -1 if 40 <= minute < 46 else 0
    dome = 1300 + min(max(minute - 10, 0), 5) - 0.2 * min(max(minute - 20, 0), 25)
    return {"expert": expert, "rl": rl, "cbr": 0, "valve": 55.0 + (11 <= minute < 50), "dome": dome}


def words(response, status=200):
    assert response.status_code == status
    return " ".join(unescape(strip_tags(response.text.replace("<", " <"))).split())
