"""The tick: run the pure loop over a battery's new samples, store the result, and publish it."""

import logging
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta

import msgspec
from django.db import transaction
from django.utils import timezone

from stoveops.alarms.annunciator import Annunciator
from stoveops.control.acting import act_on
from stoveops.control.advice_log import AdviceLog
from stoveops.control.conditions import conditions
from stoveops.control.desk import Desk, Finding
from stoveops.control.equipment import Equipment, equipment_of
from stoveops.control.lateness import note_lateness
from stoveops.control.loop.outcome import Outcome
from stoveops.control.loop.pacing import plan_of
from stoveops.control.loop.state import State, decode, encode
from stoveops.control.loop.step import advance
from stoveops.control.modes import orders_of, shed_stove
from stoveops.control.panel import publish
from stoveops.plant.prepared import execute
from stoveops.plant.readings import load_samples
from stoveops.process.advice import say
from stoveops.process.samples import to_ms
from stoveops.process.signals import Sample
from stoveops.process.site import Site

logger = logging.getLogger(__name__)

# After a silence, replay about one burn: enough to warm every controller, and soon done.
MAX_CATCH_UP_SAMPLES = 2_400
MAX_SAMPLES_IN_MESSAGE = 120
# Longer than this without a fresh tick, and the PLC has shed to local.
MIN_HEARTBEAT_LOSS = timedelta(seconds=15)
FORECAST_EVERY_MS = 60_000
CHORES_EVERY_MS = 300_000
STAGGER_MS = 7_001  # times its id: batteries take turns at their periodic work

_STORE_UNLESS_OVERTAKEN = """
    UPDATE control_controlloop
    SET sequence = sequence + 1, time_ms = %s, ticked_at = %s, state = %s, latest = %s, plan = %s,
        lag_ms = %s, shed_ticks = %s, shed_at = %s
    WHERE battery_id = %s AND sequence = %s
"""

# Embedded, ticks run in their callers' threads, and would each repeat a long catch-up.
_turns: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)


@dataclass
class Tick:
    """The work of one tick, before any of it is stored."""

    samples: list[Sample] = field(default_factory=list)
    log: AdviceLog = field(default_factory=AdviceLog)
    alarms: Annunciator | None = None
    state: bytes = b""
    fresh: bool = False
    failed: bool = False
    forecast_due: bool = False
    chores_due: bool = False


def heartbeat_patience(site: Site) -> timedelta:
    return max(MIN_HEARTBEAT_LOSS, timedelta(seconds=site.stale_seconds))


def run_tick(battery_id: int, queued_at: float | None = None) -> Tick:
    """Thinks without a row lock, and starts again if a person or another worker got in first."""
    with _turns[battery_id]:
        return _run(battery_id, max(0.0, time.time() - queued_at) if queued_at else 0.0)


def _run(battery_id: int, waited: float) -> Tick:
    while True:
        desk = Desk.load(battery_id)
        if desk.battery.latest_ms == desk.loop.time_ms:
            return Tick()
        if desk.battery.latest_ms < desk.loop.time_ms:
            _start_afresh(desk)
        equipment = equipment_of(desk.battery)
        tick = _think(desk, equipment)
        if not tick.samples:
            return tick
        note_lateness(desk, waited, len(tick.samples))
        if _commit(desk, equipment, tick):
            return tick


def _start_afresh(desk: Desk) -> None:
    """The clock has been set back, so all that the loop remembers lies in the future."""
    desk.loop.time_ms, desk.loop.state, desk.findings = desk.battery.latest_ms - 1, b"", {}


def _think(desk: Desk, equipment: Equipment) -> Tick:
    battery, setup = desk.battery, equipment.setup
    reach_ms = round(MAX_CATCH_UP_SAMPLES * battery.site.battery.sample_seconds * 1000)
    first_ms = max(desk.loop.time_ms + 1, battery.latest_ms - reach_ms)
    tick = Tick(load_samples(battery, first_ms, battery.latest_ms))
    tick.forecast_due = _is_due(desk, FORECAST_EVERY_MS)
    tick.chores_due = _is_due(desk, CHORES_EVERY_MS)
    wishes = desk.loop.wishes
    orders = {name: orders_of(control) for name, control in desk.controls.items()}
    state = decode(setup, bytes(desk.loop.state))
    alarms = tick.alarms = Annunciator.load(battery, "tick")
    for sample in tick.samples:
        tick.fresh = sample is tick.samples[-1] and battery.fresh_seconds > 0
        time_ms = to_ms(sample.time)
        demand = wishes.demand_at(battery.site, time_ms)
        try:
            outcomes = advance(setup, state, sample, orders, tick.fresh, demand)
        except Exception:
            # Otherwise every later tick would replay this sample, and fail on it again.
            logger.exception("The loop of %s failed at %s", battery.slug, sample.time)
            # Not fresh, so that a loop which keeps failing stops the heartbeat, and alarms.
            state, tick.failed, tick.fresh = State(), True, False
            continue
        _note_findings(desk, tick, sample, outcomes)
        seen = conditions(battery.site, time_ms, desk.findings, desk.loop.forecasts, alarms.gates)
        alarms.observe(time_ms, seen)
    tick.state, desk.plan = encode(state), plan_of(setup, state)
    return tick


def _is_due(desk: Desk, period_ms: int) -> bool:
    offset = desk.battery.pk * STAGGER_MS
    now, before = desk.battery.latest_ms + offset, desk.loop.time_ms + offset
    return now // period_ms > before // period_ms


def _note_findings(desk: Desk, tick: Tick, sample: Sample, outcomes: dict[str, Outcome]) -> None:
    time_ms = to_ms(sample.time)
    blow_ms = desk.battery.site.battery.on_blast_minutes * 60_000
    for reading in sample.readings:
        before = desk.findings.get(reading.stove)
        if before and time_ms - before.time_ms > blow_ms:
            before = None  # unseen for so long, the stove may have gone round its cycle
        finding = Finding(time_ms, reading, outcomes[reading.stove], reading.phase, time_ms)
        if before and reading.phase in (None, before.phase):
            finding.phase, finding.phase_since_ms = before.phase, before.phase_since_ms
        else:
            finding.phase_since_ms = _span_start_ms(desk, finding) if before is None else time_ms
            tick.forecast_due = True
        tick.log.add(desk.controls[reading.stove], finding, before)
        desk.findings[reading.stove] = finding


def _span_start_ms(desk: Desk, finding: Finding) -> int:
    spans = desk.controls[finding.reading.stove].stove.spans
    span = spans.filter(start_ms__lte=finding.time_ms, end_ms__gte=finding.time_ms).first()
    return span.start_ms if span else finding.time_ms


@transaction.atomic
def _commit(desk: Desk, equipment: Equipment, tick: Tick) -> bool:
    loop, now = desk.loop, timezone.now()
    # Thinking took time, and so may the wait for the lock.
    fresh = tick.fresh and desk.battery.fresh_seconds > 0
    time_ms = to_ms(tick.samples[-1].time)
    pack = msgspec.msgpack.encode
    if not execute(
        _STORE_UNLESS_OVERTAKEN,
        *(time_ms, now if fresh else loop.ticked_at),
        *(tick.state, pack(desk.findings), pack(desk.plan)),
        *(loop.lag_ms, loop.shed_ticks, loop.shed_at),
        *(loop.pk, loop.sequence),
    ):
        return False
    loop.sequence, loop.time_ms = loop.sequence + 1, time_ms
    tick.log.store(desk.battery)
    if tick.alarms:
        tick.alarms.store()

    patience = heartbeat_patience(desk.battery.site)
    for name, control in desk.controls.items():
        if tick.failed or (loop.ticked_at and abs(now - loop.ticked_at) > patience):
            shed_stove(control, say("The control loop had stopped."))
        finding = desk.findings.get(name)
        live = finding if fresh and finding and finding.time_ms == time_ms else None
        act_on(control, live, equipment.versions)

    shown = tick.samples[-MAX_SAMPLES_IN_MESSAGE:]
    publish(desk, shown, skipped=len(shown) < len(tick.samples))
    return True
