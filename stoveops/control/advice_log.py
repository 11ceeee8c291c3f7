"""Keep what each controller advised, and announce each change of who is in charge."""

from dataclasses import dataclass, field
from typing import Any

from casebase.service import record_dome_advice
from stoveops.audit.log import SYSTEM, record
from stoveops.control.desk import Finding
from stoveops.control.loop.orders import CONTROLLERS
from stoveops.control.models import StoveControl
from stoveops.control.names import controller_name
from stoveops.plant.models import Battery, Stove
from stoveops.plant.prepared import prepared_cursor
from stoveops.plant.readings import signal_mask
from stoveops.process.advice import Advice, Phrase, say
from stoveops.process.signals import SIGNALS

_INSERT = f"""
    INSERT INTO control_advicerecord
        (stove_id, time_ms, mode, controller, suspect, {", ".join(CONTROLLERS)})
    VALUES ({", ".join(["%s"] * (5 + len(CONTROLLERS)))}) ON CONFLICT DO NOTHING
"""


@dataclass
class AdviceLog:
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    case_events: list[tuple[Stove, int, dict[str, Any]]] = field(default_factory=list)
    handovers: list[tuple[Stove, Finding, list[Phrase]]] = field(default_factory=list)

    def add(self, control: StoveControl, finding: Finding, before: Finding | None) -> None:
        outcome = finding.outcome
        if not outcome.advice:
            return
        wanted = (_gas_position(outcome.advice.get(name), finding) for name in CONTROLLERS)
        in_charge, suspect = outcome.controller or "", signal_mask(outcome.suspect)
        self.rows.append((control.pk, finding.time_ms, control.mode, in_charge, suspect, *wanted))
        if (cbr := outcome.advice.get("cbr")) and cbr.detail.get("record"):
            self.case_events.append((control.stove, finding.time_ms, cbr.detail))
        was_failed_over = bool(before and before.outcome.advice and before.outcome.failed_over)
        if outcome.failed_over != was_failed_over:
            self.handovers.append((control.stove, finding, _handover(control, finding)))

    def store(self, battery: Battery) -> None:
        if self.rows:
            with prepared_cursor() as cursor:
                cursor.executemany(_INSERT, self.rows)
        for stove, time_ms, detail in self.case_events:
            record_dome_advice(battery, stove, time_ms, detail)
        for stove, finding, summary in self.handovers:
            detail = {"time_ms": finding.time_ms, "inputs": finding.reading}
            record(SYSTEM, "failover", summary, battery=battery.slug, stove=stove.name, **detail)


def _gas_position(advice: Advice | None, finding: Finding) -> float | None:
    if advice is None or not advice.able:
        return None
    return finding.reading.gas_valve if advice.target.gas is None else advice.target.gas


def _handover(control: StoveControl, finding: Finding) -> list[Phrase]:
    outcome, main = finding.outcome, controller_name(control.main)
    if not outcome.failed_over:
        return [say("{main} is back in charge.", main=main)]
    faults = [
        say("{signal}: {why}", signal=Phrase(SIGNALS[name].label), why=why)
        for name, why in outcome.suspect.items()
    ]
    if outcome.controller:
        fallback = controller_name(outcome.controller)
        return [say("{fallback} took over from {main}.", fallback=fallback, main=main), *faults]
    return [say("No controller can take over from {main}, so the valves hold.", main=main), *faults]
