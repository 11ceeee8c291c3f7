"""When alarms were set aside, and when instruments were bad, as the alarm journal tells it."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import F, OuterRef, QuerySet, Subquery

from stoveops.alarms.catalogue import Kind
from stoveops.alarms.life_cycle import SET_ASIDE, Change
from stoveops.alarms.models import Alarm, AlarmEvent
from stoveops.plant.models import Battery

# Samples and people keep different clocks, so the last step is among this many latest by time.
OUT_OF_ORDER = 50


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
    during = AlarmEvent.objects.filter(time_ms__gte=period.start, time_ms__lt=period.stop)
    return during.filter(alarm__in=alarms)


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
    own = AlarmEvent.objects.filter(alarm=OuterRef(OuterRef("pk")), change__in=changes)
    latest = own.filter(time_ms__lt=time_ms).order_by("-time_ms").values("pk")[:OUT_OF_ORDER]
    # Adding nothing keeps PostgreSQL from walking back through every later event by its id.
    last = AlarmEvent.objects.filter(pk__in=latest).order_by((F("pk") + 0).desc())
    newest = alarms.annotate(event=Subquery(last.values("pk")[:1]))
    return AlarmEvent.objects.filter(pk__in=newest.values("event"))
