"""The tick: run the pure loop over a battery's new samples, store the result, and publish it."""

import logging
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
from stoveops.control.loop.outcome import Outcome
from stoveops.control.loop.state import State, decode, encode
from stoveops.control.loop.step import advance
from stoveops.control.models import ControlLoop
from stoveops.control.modes import orders_of, shed_stove
from stoveops.control.panel import publish
from stoveops.plant.readings import load_samples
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


def heartbeat_patience(site: Site) -> timedelta:
    return max(MIN_HEARTBEAT_LOSS, timedelta(seconds=site.stale_seconds))


def run_tick(battery_id: int) -> Tick:
    """Thinks without a lock, and starts again if a person or another worker got in first."""
    while True:
        desk = Desk.load(battery_id)
        if desk.battery.latest_ms == desk.loop.time_ms:
            return Tick()
        if desk.battery.latest_ms < desk.loop.time_ms:
            _start_afresh(desk)
        equipment = equipment_of(desk.battery)
        tick = _think(desk, equipment)
        if not tick.samples or _commit(desk, equipment, tick):
            return tick


def _start_afresh(desk: Desk) -> None:
    """The clock has been set back, so all that the loop remembers lies in the future."""
    desk.loop.time_ms, desk.loop.state, desk.findings = desk.battery.latest_ms - 1, b"", {}


def _think(desk: Desk, equipment: Equipment) -> Tick:
    battery, setup = desk.battery, equipment.setup
    reach_ms = round(MAX_CATCH_UP_SAMPLES * battery.site.battery.sample_seconds * 1000)
    first_ms = max(desk.loop.time_ms + 1, battery.latest_ms - reach_ms)
    tick = Tick(load_samples(battery, first_ms, battery.latest_ms))
    tick.forecast_due = (
        battery.latest_ms // FORECAST_EVERY_MS > desk.loop.time_ms // FORECAST_EVERY_MS
    )
    orders = {name: orders_of(control) for name, control in desk.controls.items()}
    state = decode(setup, bytes(desk.loop.state))
    alarms = tick.alarms = Annunciator.load(battery, "tick")
    for sample in tick.samples:
        tick.fresh = sample is tick.samples[-1] and battery.fresh_seconds > 0
        try:
            outcomes = advance(setup, state, sample, orders, fresh=tick.fresh)
        except Exception:
            # Otherwise every later tick would replay this sample, and fail on it again.
            logger.exception("The loop of %s failed at %s", battery.slug, sample.time)
            # Not fresh, so that a loop which keeps failing stops the heartbeat, and alarms.
            state, tick.failed, tick.fresh = State(), True, False
            continue
        _note_findings(desk, tick, sample, outcomes)
        time_ms, forecasts = to_ms(sample.time), desk.loop.forecasts
        seen = conditions(battery.site, time_ms, desk.findings, forecasts, alarms.gates)
        alarms.observe(time_ms, seen)
    tick.state = encode(state)
    return tick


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
    unchanged = ControlLoop.objects.filter(pk=loop.pk, sequence=loop.sequence)
    if not unchanged.update(
        sequence=loop.sequence + 1,
        time_ms=time_ms,
        ticked_at=now if fresh else loop.ticked_at,
        state=tick.state,
        latest=msgspec.msgpack.encode(desk.findings),
    ):
        return False
    loop.sequence, loop.time_ms = loop.sequence + 1, time_ms
    tick.log.store(desk.battery)
    if tick.alarms:
        tick.alarms.store()

    patience = heartbeat_patience(desk.battery.site)
    for name, control in desk.controls.items():
        if tick.failed or (loop.ticked_at and abs(now - loop.ticked_at) > patience):
            shed_stove(control, "The control loop had stopped.")
        finding = desk.findings.get(name)
        live = finding if fresh and finding and finding.time_ms == time_ms else None
        act_on(control, live, equipment.versions)

    shown = tick.samples[-MAX_SAMPLES_IN_MESSAGE:]
    publish(desk, shown, skipped=len(shown) < len(tick.samples))
    return True
