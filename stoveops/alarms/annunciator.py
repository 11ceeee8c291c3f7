"""Take what a watcher sees of a battery, and raise and clear its alarms."""

from collections.abc import Mapping
from typing import Self

import msgspec
from django.db import transaction

from stoveops.alarms import journal
from stoveops.alarms.catalogue import Point
from stoveops.alarms.gates import Edge, Gate, Seen, pass_through
from stoveops.alarms.life_cycle import SET_ASIDE, Change
from stoveops.alarms.models import AlarmMemory
from stoveops.alarms.tuning import timings_in
from stoveops.plant.models import Battery
from stoveops.plant.prepared import execute, fetch
from stoveops.process.advice import Phrase

_GATES = msgspec.msgpack.Decoder(dict[Point, Gate])
_NO_GATES = msgspec.msgpack.encode({})
# Every tick runs these, and the ORM would take a tenth of a tick to build them.
_SELECT = """
    SELECT (SELECT gates FROM alarms_alarmmemory WHERE battery_id = %s AND watcher = %s),
           (SELECT timings FROM alarms_tuning WHERE battery_id = %s)"""
_UPDATE = """
    UPDATE alarms_alarmmemory SET gates = %s
    WHERE battery_id = %s AND watcher = %s AND gates = %s"""

Stored = bytes | memoryview | None


class Annunciator:
    """Observes in memory, and writes only when something has changed."""

    def __init__(self, battery: Battery, watcher: str, stored: Stored, tuning: Stored) -> None:
        self._battery, self._stored, self._timings = battery, stored, timings_in(tuning)
        self._key = {"battery_id": battery.pk, "watcher": watcher}
        self._gates = _GATES.decode(stored or _NO_GATES)
        self._edges: list[tuple[int, Edge]] = []
        self._first_ms = 0

    @classmethod
    def load(cls, battery: Battery, watcher: str) -> Self:
        return cls(battery, watcher, *fetch(_SELECT, battery.pk, watcher, battery.pk)[0])

    @property
    def gates(self) -> Mapping[Point, Gate]:
        return self._gates

    def observe(self, time_ms: int, seen: Mapping[Point, Seen], plant_ms: int = 0) -> None:
        """Give `plant_ms` if the delays run on another clock than the plant's."""
        plant_ms = plant_ms or time_ms
        self._first_ms = self._first_ms or plant_ms
        edges = pass_through(self._gates, time_ms, seen, self._timings)
        self._edges += [(plant_ms, edge) for edge in edges]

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
        return bool(execute(_UPDATE, gates, *self._key.values(), self._stored))


@transaction.atomic
def raise_momentary(battery: Battery, point: Point, detail: Phrase) -> None:
    """Each occurrence is announced, even if the last has not been acknowledged."""
    alarm = journal.locked(battery, point)
    journal.apply(alarm, Change.CLEARED)
    journal.apply(alarm, Change.RAISED, [detail])
    if alarm.status.state in SET_ASIDE:  # nobody will acknowledge it
        journal.apply(alarm, Change.CLEARED)
