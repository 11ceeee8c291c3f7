"""How heavily alarms have loaded the control room, in ISA-18.2's terms."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

from django.db.models import Min, Q

from stoveops.alarms.catalogue import Priority
from stoveops.alarms.life_cycle import Change
from stoveops.alarms.models import Alarm, AlarmEvent, AlarmMemory
from stoveops.plant.models import Battery

WINDOW_MS = 600_000
TARGET_PER_WINDOW = 1
FLOOD_PER_WINDOW = 10  # more than this is more than one person can handle
STALE_MS = 86_400_000
OFFENDERS = 10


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
        return max(self._windows(), default=0)

    @property
    def floods(self) -> int:
        return sum(count > FLOOD_PER_WINDOW for count in self._windows())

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

    def _windows(self) -> list[int]:
        return list(Counter(time_ms // WINDOW_MS for time_ms in self.times_ms).values())


def report_on(battery: Battery, period: range) -> Report:
    """Time before the battery was first watched, or after now, does not dilute the rate."""
    now_ms = battery.now_ms
    first_ms = AlarmMemory.objects.filter(battery=battery).aggregate(ms=Min("since_ms"))["ms"]
    alarms = Alarm.objects.filter(battery=battery).in_bulk()
    watched = range(max(period.start, first_ms or now_ms), min(period.stop, now_ms + 1))
    stale = [a for a in alarms.values() if a.active and now_ms - (a.raised_ms or 0) > STALE_MS]
    report = Report(watched, [], Counter(), [], stale)
    events = AlarmEvent.objects.filter(
        Q(announced=True) | Q(change=Change.ACKNOWLEDGED),
        alarm__in=alarms,
        time_ms__gte=period.start,
        time_ms__lt=period.stop,
    )
    waiting: dict[int, int] = {}
    for key, time_ms, announced in events.order_by("pk").values_list(
        "alarm", "time_ms", "announced"
    ):
        if announced:
            report.times_ms.append(time_ms)
            report.counts[alarms[key]] += 1
            waiting[key] = time_ms
        elif key in waiting:
            report.waits_seconds.append((time_ms - waiting.pop(key)) / 1000)
    return report
