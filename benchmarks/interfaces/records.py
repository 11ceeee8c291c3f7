"""What a busy control room leaves behind it in a day. These rows are made up."""

from itertools import cycle

import msgspec
from django.db.models import F

from benchmarks.interfaces.clock import COPIED, NOW
from stoveops.alarms import journal
from stoveops.alarms.catalogue import Kind, Point
from stoveops.alarms.life_cycle import Change
from stoveops.audit.models import AuditEntry
from stoveops.control.equipment import equipment_of
from stoveops.control.models import Command, Decision, Recommendation
from stoveops.plant.models import Battery
from stoveops.plant.readings import load_samples
from stoveops.process.advice import say
from stoveops.process.periods import HOUR_MS, MINUTE_MS
from stoveops.process.samples import from_ms, to_ms
from stoveops.shifts.models import LogEntry

PERIOD = range(COPIED.start, to_ms(NOW) - 5 * MINUTE_MS)
MINUTES_A_DECISION = MINUTES_AN_ALARM = 10
ANSWERS = [*[("approve", "approved")] * 8, ("override", "overridden"), ("reject", "rejected")]
ALARMS = [Kind.RICH, Kind.DOME, Kind.WASTE_GAS, Kind.GAS_PRESSURE]
REASON = say("The dome is {error:.0f} °C under its target, so the gas goes up.", error=4.0)


def keep_records() -> None:
    battery = Battery.objects.get()
    advised = _recommend(battery)
    _audit(battery, _decide(advised[::MINUTES_A_DECISION]))
    _command(advised)
    for model in (Recommendation, Decision, Command):
        model.objects.update(created_at=F("expires_at"))
    _raise_alarms(battery)
    LogEntry.objects.bulk_create(
        LogEntry(None, battery.pk, "note", ms, ms, "li", text="All is well. " * 9, key=ms)
        for ms in PERIOD[::HOUR_MS]
    )


def _recommend(battery: Battery) -> list[Recommendation]:
    reading = load_samples(battery, PERIOD.start, PERIOD.start + MINUTE_MS)[0].readings[0]
    alike = {"reason": REASON, "inputs": reading, "versions": equipment_of(battery).versions}
    alike = msgspec.to_builtins(alike) | {"status": "expired", "controller": "expert"}
    return Recommendation.objects.bulk_create(
        Recommendation(stove=stove, gas_valve=51.5, time_ms=ms, expires_at=from_ms(ms), **alike)
        for ms, stove in zip(PERIOD[::MINUTE_MS], cycle(battery.stoves_by_name.values()))
    )


def _decide(advised: list[Recommendation]) -> list[Decision]:
    decisions = []
    for asked, (kind, asked.status) in zip(advised, cycle(ANSWERS)):
        same = {it: getattr(asked, it) for it in ("stove", "gas_valve", "time_ms", "expires_at")}
        own = {"kind": kind, "reason": "" if kind == "approve" else "The gas is lean today."}
        decisions.append(
            Decision(recommendation=asked, status="done", user="li", by_hand=False, **same, **own)
        )
    Recommendation.objects.bulk_update(advised, ["status"])
    return Decision.objects.bulk_create(decisions)


def _command(advised: list[Recommendation]) -> None:
    Command.objects.bulk_create(
        Command(
            **{it: getattr(asked, it) for it in ("stove", "gas_valve", "controller", "expires_at")},
            status="confirmed",
            grounds={"authorised_by": "li", "reason": str(REASON), "inputs": asked.inputs},
            sequence=number,
            sent_at=asked.expires_at,
        )
        for number, asked in enumerate(advised)
    )


def _audit(battery: Battery, decisions: list[Decision]) -> None:
    AuditEntry.objects.bulk_create(
        AuditEntry(
            time=from_ms(decision.time_ms),
            user=decision.user,
            action=action,
            battery=battery.slug,
            stove=decision.stove.name,
            summary=f"{action.capitalize()}: {decision.positions}.",
            detail={"decision": decision.pk, "inputs": decision.recommendation.inputs},
        )
        for decision in decisions
        for action in (decision.kind, "move")
    )


def _raise_alarms(battery: Battery) -> None:
    points = [Point(kind, stove) for kind in ALARMS for stove in battery.stoves_by_name]
    alarms = [journal.locked(battery, point) for point in points]
    for ms, alarm in zip(PERIOD[:: MINUTES_AN_ALARM * MINUTE_MS], cycle(alarms)):
        journal.apply(alarm, Change.RAISED, [REASON], time_ms=ms)
        journal.apply(alarm, Change.ACKNOWLEDGED, user="li", time_ms=ms + 20_000)
        journal.apply(alarm, Change.CLEARED, time_ms=ms + MINUTE_MS)
