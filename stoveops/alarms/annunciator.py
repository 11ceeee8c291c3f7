"""Take what a watcher sees of a battery, and raise and clear its alarms."""

from collections.abc import Mapping
from typing import Self

import msgspec
from django.db import connection, transaction

from stoveops.alarms import journal
from stoveops.alarms.catalogue import Point
from stoveops.alarms.gates import Edge, Gate, Seen, pass_through
from stoveops.alarms.life_cycle import SET_ASIDE, Change
from stoveops.alarms.models import AlarmMemory
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase

_GATES = msgspec.msgpack.Decoder(dict[Point, Gate])
_NO_GATES = msgspec.msgpack.encode({})
# Every tick runs this, and the ORM would take a tenth of a tick to build it.
_SELECT = "SELECT gates FROM alarms_alarmmemory WHERE battery_id = %s AND watcher = %s"


class Annunciator:
    """Observes in memory, and writes only when something has changed."""

    def __init__(self, battery: Battery, watcher: str, stored: bytes | memoryview | None) -> None:
        self._battery, self._stored = battery, stored
        self._key = {"battery_id": battery.pk, "watcher": watcher}
        self._gates = _GATES.decode(stored or _NO_GATES)
        self._edges: list[tuple[int, Edge]] = []
        self._first_ms = 0

    @classmethod
    def load(cls, battery: Battery, watcher: str) -> Self:
        with connection.cursor() as cursor:
            cursor.execute(_SELECT, [battery.pk, watcher])
            row = cursor.fetchone()
        return cls(battery, watcher, row[0] if row else None)

    @property
    def gates(self) -> Mapping[Point, Gate]:
        return self._gates

    def observe(self, time_ms: int, seen: Mapping[Point, Seen], plant_ms: int = 0) -> None:
        """Give `plant_ms` if the delays run on another clock than the plant's."""
        plant_ms = plant_ms or time_ms
        self._first_ms = self._first_ms or plant_ms
        self._edges += [(plant_ms, edge) for edge in pass_through(self._gates, time_ms, seen)]

    def store(self) -> None:
        """Does nothing if another process has stored its own look at the same conditions."""
        gates = msgspec.msgpack.encode(self._gates)
        if gates == self._stored and not self._edges:
            return
        with transaction.atomic():
            if not self._remember(gates):
                return
            for time_ms, edge in self._edges:
                alarm = journal.locked(self._battery, edge.point)
                journal.apply(alarm, edge.change, edge.detail, time_ms=time_ms)

    def _remember(self, gates: bytes) -> bool:
        if self._stored is None:
            first = {"gates": gates, "since_ms": self._first_ms}
            return AlarmMemory.objects.get_or_create(**self._key, defaults=first)[1]
        return bool(AlarmMemory.objects.filter(**self._key, gates=self._stored).update(gates=gates))


@transaction.atomic
def raise_momentary(battery: Battery, point: Point, detail: Phrase) -> None:
    """Each occurrence is announced, even if the last has not been acknowledged."""
    alarm = journal.locked(battery, point)
    journal.apply(alarm, Change.CLEARED)
    journal.apply(alarm, Change.RAISED, [detail])
    if alarm.status.state in SET_ASIDE:  # nobody will acknowledge it
        journal.apply(alarm, Change.CLEARED)
