"""How heavily alarms have loaded the control room, in ISA-18.2's terms."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from django.db.models import Min

from stoveops.alarms.catalogue import Priority
from stoveops.alarms.life_cycle import Change
from stoveops.alarms.models import Alarm, AlarmMemory
from stoveops.plant.models import Battery
from stoveops.plant.prepared import fetch

WINDOW_MS = 600_000
TARGET_PER_WINDOW = 1
FLOOD_PER_WINDOW = 10  # more than this is more than one person can handle
STALE_MS = 86_400_000
OFFENDERS = 10

# A year has a hundred thousand, which the ORM takes twice as long to hand over.
_STEPS = f"""
    SELECT id, alarm_id, time_ms, announced FROM alarms_alarmevent
    WHERE alarm_id IN (SELECT id FROM alarms_alarm WHERE battery_id = %s)
    AND time_ms >= %s AND time_ms < %s AND (announced OR change = '{Change.ACKNOWLEDGED}')
"""


@dataclass
class Report:
    period: range  # milliseconds in which the battery was watched
    times_ms: list[int]  # of the announcements
    counts: Counter[Alarm]
    waits_seconds: list[float]  # from announcement to acknowledgement
    stale: list[Alarm]

    @property
    def rate(self) -> float:
        """Announcements in ten minutes."""
        return len(self.times_ms) / max(len(self.period) / WINDOW_MS, 1)

    @property
    def peak(self) -> int:
        return max(self.windows.values(), default=0)

    @property
    def floods(self) -> int:
        return sum(count > FLOOD_PER_WINDOW for count in self.windows.values())

    @property
    def median_wait_seconds(self) -> float | None:
        return median(self.waits_seconds) if self.waits_seconds else None

    @property
    def by_priority(self) -> dict[Priority, int]:
        totals = dict.fromkeys(reversed(Priority), 0)
        for alarm, count in self.counts.items():
            totals[alarm.definition.priority] += count
        return totals

    @property
    def offenders(self) -> list[tuple[Alarm, int]]:
        return self.counts.most_common(OFFENDERS)

    @cached_property
    def windows(self) -> Counter[int]:
        """The announcements in each ten minutes that had any, by its number since 1970."""
        return Counter(time_ms // WINDOW_MS for time_ms in self.times_ms)


def report_on(battery: Battery, period: range) -> Report:
    """Time before the battery was first watched, or after now, does not dilute the rate."""
    now_ms = battery.now_ms
    first_ms = AlarmMemory.objects.filter(battery=battery).aggregate(ms=Min("since_ms"))["ms"]
    alarms = Alarm.objects.filter(battery=battery).in_bulk()
    watched = range(max(period.start, first_ms or now_ms), min(period.stop, now_ms + 1))
    stale = [a for a in alarms.values() if a.active and now_ms - (a.raised_ms or 0) > STALE_MS]
    report = Report(watched, [], Counter(), [], stale)
    waiting: dict[int, int] = {}
    counts = dict.fromkeys(alarms, 0)
    for _, key, time_ms, announced in sorted(fetch(_STEPS, battery.pk, period.start, period.stop)):
        if announced:
            report.times_ms.append(time_ms)
            counts[key] = counts.get(key, 0) + 1
            waiting[key] = time_ms
        elif key in waiting:
            report.waits_seconds.append((time_ms - waiting.pop(key)) / 1000)
    report.counts.update({alarm: counts[key] for key, alarm in alarms.items() if counts[key]})
    return report
