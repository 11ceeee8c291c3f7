"""When alarms were set aside, and when instruments were bad, as the alarm journal tells it."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import F, OuterRef, QuerySet, Subquery

from stoveops.alarms.catalogue import Kind
from stoveops.alarms.life_cycle import SET_ASIDE, Change
from stoveops.alarms.models import Alarm, AlarmEvent
from stoveops.plant.models import Battery


@dataclass
class Spell:
    began: AlarmEvent  # perhaps long before the period asked about
    end_ms: int | None = None  # None if it outlasted that period

    def period(self, until_ms: int) -> range:
        return range(self.began.time_ms, until_ms if self.end_ms is None else self.end_ms)


def set_aside(battery: Battery, period: range) -> list[Spell]:
    """Shelved or out of service at any time in the period."""
    alarms = battery.alarms.all()
    # Most were never set aside, and a search for when they last were would read all their events.
    last = _last_before(alarms, period.start, list(Change))
    were = alarms.filter(pk__in=last.filter(state__in=SET_ASIDE).values("alarm"))
    begins, ends = (Change.SHELVED, Change.REMOVED), (Change.UNSHELVED, Change.RESTORED)
    return _spells(alarms, were, period, begins, ends)


def bad_instruments(battery: Battery, period: range) -> list[Spell]:
    """The journal follows an alarm's condition even while the alarm is set aside."""
    alarms = battery.alarms.filter(kind__in=(Kind.SENSOR, Kind.INSTRUMENTS))
    return _spells(alarms, alarms, period, (Change.RAISED,), (Change.CLEARED, Change.SUPPRESSED))


def events_in(alarms: QuerySet[Alarm], period: range) -> QuerySet[AlarmEvent]:
    # Adding nothing hides the alarm's index from SQLite, which would prefer it to the time's.
    during = AlarmEvent.objects.filter(time_ms__gte=period.start, time_ms__lt=period.stop)
    return during.alias(of=F("alarm") + 0).filter(of__in=alarms.values("pk"))


def _spells(
    alarms: QuerySet[Alarm],
    already: QuerySet[Alarm],
    period: range,
    begins: Collection[Change],
    ends: Collection[Change],
) -> list[Spell]:
    changes = [*begins, *ends]
    before = _last_before(already, period.start, changes)
    during = events_in(alarms, period).filter(change__in=changes)
    spells: list[Spell] = []
    running: dict[int, Spell] = {}
    for events in (before, during):
        for event in events.select_related("alarm").order_by("pk"):
            if ended := running.pop(event.alarm_id, None):
                ended.end_ms = event.time_ms
            if event.change in begins:
                running[event.alarm_id] = Spell(event)
                spells.append(running[event.alarm_id])
    return spells


def _last_before(
    alarms: QuerySet[Alarm], time_ms: int, changes: list[Change]
) -> QuerySet[AlarmEvent]:
    own = AlarmEvent.objects.filter(alarm=OuterRef("pk"), change__in=changes, time_ms__lt=time_ms)
    newest = alarms.annotate(event=Subquery(own.order_by("-pk").values("pk")[:1]))
    return AlarmEvent.objects.filter(pk__in=newest.values("event"))
