"""One battery's control rows, loaded together."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import msgspec
from msgspec import Struct

from stoveops.control.loop.outcome import Outcome
from stoveops.control.models import ControlLoop, StoveControl
from stoveops.plant.models import Battery, Stove
from stoveops.process.signals import Phase, Reading


class Finding(Struct):
    """The last that the loop saw of a stove, and what it concluded."""

    time_ms: int
    reading: Reading
    outcome: Outcome
    phase: Phase | None  # the last one known
    phase_since_ms: int


@dataclass
class Desk:
    battery: Battery
    loop: ControlLoop
    controls: dict[str, StoveControl]

    @classmethod
    def load(cls, battery_id: int, *, lock: bool = False) -> Self:
        loops = ControlLoop.objects.select_related("battery").filter(battery_id=battery_id)
        found = list(loops.select_for_update(of=["self"]) if lock else loops)
        stored = StoveControl.objects.select_related("stove").filter(stove__battery_id=battery_id)
        by_name = {control.stove.name: control for control in stored}
        if not found or not by_name.keys() >= set(found[0].battery.site.battery.stoves):
            _create_rows(battery_id)
            return cls.load(battery_id, lock=lock)
        battery = found[0].battery
        controls = {name: by_name[name] for name in battery.site.battery.stoves}
        battery.stoves_by_name = {name: control.stove for name, control in controls.items()}
        for stove in battery.stoves_by_name.values():
            stove.battery = battery
        return cls(battery, found[0], controls)

    @cached_property
    def findings(self) -> dict[str, Finding]:
        try:
            return msgspec.msgpack.decode(self.loop.latest, type=dict[str, Finding])
        except msgspec.DecodeError:  # before the first tick; the next one fills it in
            return {}

    def live_finding(self, stove: str) -> Finding | None:
        """The stove's finding, if it is recent enough to move a valve on."""
        finding = self.findings.get(stove)
        if finding is None:
            return None
        behind_seconds = (self.battery.latest_ms - finding.time_ms) / 1000
        return finding if self.battery.fresh_seconds > behind_seconds else None


def _create_rows(battery_id: int) -> None:
    ControlLoop.objects.get_or_create(battery=Battery.objects.get(pk=battery_id))
    for stove in Stove.objects.filter(battery_id=battery_id):
        StoveControl.objects.get_or_create(stove=stove)
