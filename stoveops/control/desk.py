"""One battery's control rows, loaded together."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import msgspec
from msgspec import Struct

from stoveops.control.loop.outcome import Outcome
from stoveops.control.models import ControlLoop, Decision, Recommendation, StoveControl
from stoveops.plant.models import Battery, Stove
from stoveops.plant.prepared import Select
from stoveops.process.pacing import Plan
from stoveops.process.signals import Phase, Reading

_LOOP = Select(
    """FROM control_controlloop loop JOIN plant_battery battery ON battery.id = loop.battery_id
       WHERE loop.battery_id = %s""",
    loop=ControlLoop,
    battery=Battery,
)
_CONTROLS = Select(
    """FROM plant_stove stove JOIN control_stovecontrol control ON control.stove_id = stove.id
       LEFT JOIN control_recommendation standing ON standing.id = control.recommendation_id
       LEFT JOIN control_decision decision ON decision.id = control.decision_id
       WHERE stove.battery_id = %s""",
    control=StoveControl,
    stove=Stove,
    standing=Recommendation,
    decision=Decision,
)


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
        found = _LOOP.rows(battery_id, lock="loop" if lock else "")
        by_name = {}
        for control, stove, recommendation, decision in _CONTROLS.rows(battery_id):
            control.stove, control.recommendation = stove, recommendation
            control.decision = decision
            by_name[stove.name] = control
        if not found or not by_name.keys() >= set(found[0][1].site.battery.stoves):
            _create_rows(battery_id)
            return cls.load(battery_id, lock=lock)
        loop, battery = found[0]
        loop.battery = battery
        controls = {name: by_name[name] for name in battery.site.battery.stoves}
        battery.adopt(control.stove for control in controls.values())
        return cls(battery, loop, controls)

    @cached_property
    def findings(self) -> dict[str, Finding]:
        try:
            return msgspec.msgpack.decode(self.loop.latest, type=dict[str, Finding])
        except msgspec.DecodeError:  # before the first tick; the next one fills it in
            return {}

    @cached_property
    def plan(self) -> Plan:
        try:
            return msgspec.msgpack.decode(self.loop.plan, type=Plan)
        except msgspec.DecodeError:
            return Plan()

    @property
    def is_live(self) -> bool:
        return any(self.live_finding(stove) for stove in self.controls)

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
