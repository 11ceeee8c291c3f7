"""Everything that one battery's session reads from and writes to the database."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime

import msgspec
from django.utils import timezone
from msgspec import Struct

from stoveops.audit.log import SYSTEM, record
from stoveops.collector.models import LinkState
from stoveops.collector.writing import disable_if_changed
from stoveops.control import commands
from stoveops.control.changes import changing
from stoveops.control.desk import Desk
from stoveops.control.intake import receive
from stoveops.control.loop.approval import recheck
from stoveops.control.models import Command, LinkStatus
from stoveops.control.modes import shed_stove
from stoveops.control.watchdog import report_unconfirmed
from stoveops.links.handshake import next_sequence
from stoveops.links.points import Points, number
from stoveops.links.readback import Verdict
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase, say
from stoveops.process.signals import Reading, Sample

_ENDED = {
    "refused": say("A command ended as refused. {why}"),
    "expired": say("A command ended as expired. {why}"),
    "unknown": say("A command ended as unknown. {why}"),
}


class LeaseLostError(Exception):
    """Another collector has taken the battery over."""


class Pulse(Struct):
    """What a session must know of the control loop after each poll."""

    ticked_at: datetime | None
    writes_enabled: bool
    pending: bool


class Look(Struct):
    """The plant as it was read just before a write."""

    points: Points
    readings: dict[str, Reading]
    blocked: dict[str, Phrase]
    movable_air: Collection[str]  # stoves that have an air target
    busy: Collection[str]  # stoves whose last command has no verdict yet


class Ledger:
    """Every change checks the lease first, so a collector that has lost it changes nothing."""

    def __init__(self, battery: Battery, holder: str) -> None:
        self.battery = battery
        self._lease = LinkState.objects.filter(pk=battery.pk, holder=holder)

    @contextmanager
    def _changing(self) -> Iterator[Desk]:
        with changing(self.battery) as desk:
            if not self._lease.exists():
                raise LeaseLostError
            yield desk

    def disconnect(self, why: Phrase, problem: Phrase | None) -> None:
        """Nothing that was asked for or authorised outlives a connection."""
        with self._changing() as desk:
            self.battery.latest_ms = desk.battery.latest_ms
            disable_if_changed(desk)
            for command in commands.abandon(self.battery, why):
                _audit(desk, command, Verdict("unknown", why))
            _show(desk, problem, dict.fromkeys(desk.controls, why))

    def report(self, problem: Phrase | None, blocked: dict[str, Phrase]) -> None:
        with self._changing() as desk:
            _show(desk, problem, blocked)

    def settle(self, verdicts: dict[int, Verdict]) -> None:
        with self._changing() as desk:
            for command_id, verdict in verdicts.items():
                if (
                    commands.finish(command_id, verdict.status, verdict.note)
                    and not verdict.routine
                ):
                    command = Command.objects.select_related("stove").get(pk=command_id)
                    _audit(desk, command, verdict)
                    report_unconfirmed(command.stove, verdict.note or "")
                    # Otherwise the next tick would ask for the same move: a retry by another name.
                    shed_stove(desk.controls[command.stove.name], _ending(verdict))

    def store(self, sample: Sample | None, points: Points | None, missed: int) -> Pulse:
        """Hand the sample to the control loop, and keep `points` for the tag page."""
        if points is not None:
            shown = msgspec.msgpack.encode(points)
            self._lease.update(points=shown, polled_at=timezone.now(), missed_polls=missed)
        if sample is not None:
            receive(self.battery, [sample])
        found = self._lease.values_list("battery__loop__ticked_at", "battery__link__writes_enabled")
        for ticked_at, writes_enabled in found:
            pending = writes_enabled and commands.pending_for(self.battery).exists()
            return Pulse(ticked_at, writes_enabled, pending)
        raise LeaseLostError

    def claim(self, look: Look) -> tuple[Command | None, bool]:
        """The next command that passes every check, now marked as sent, and whether more wait."""
        with self._changing() as desk:
            waiting = [
                command
                for command in commands.pending_for(self.battery).select_related("stove")
                if command.stove.name not in look.busy
                or not command.valves
                or commands.has_lapsed(command)
            ]
            while waiting:
                command = waiting.pop(0)
                if verdict := self._objection(desk, command, look):
                    commands.finish(command.pk, verdict.status, verdict.note)
                    _end_approval(desk, command, verdict)
                    continue
                ack = number(look.points, f"{command.stove.name}.ack") or 0
                command.sequence = next_sequence(commands.last_sequence(command.stove_id), int(ack))
                if commands.mark_sent(command, command.sequence):
                    return command, bool(waiting)
        return None, False

    def _objection(self, desk: Desk, command: Command, look: Look) -> Verdict | None:
        if commands.has_lapsed(command):
            return Verdict("expired", commands.TOO_LATE)
        why = self._refusal(desk, command, look)
        return Verdict("refused", why) if why else None

    def _refusal(self, desk: Desk, command: Command, look: Look) -> Phrase | None:
        stove = command.stove.name
        if not commands.writes_enabled(self.battery):
            return commands.WRITING_OFF
        if desk.battery.site_file != self.battery.site_file or stove not in desk.controls:
            return say("The site file has changed.")
        if stove in look.blocked:
            return look.blocked[stove]
        if not command.valves:  # a return to local, which no state of the stove forbids
            return None
        if stove not in look.movable_air:
            command.air_valve = None  # the guard's steps are safe if only one valve obeys
        if not command.valves:
            return say("The site file has no air target for {stove}.", stove=stove)
        if desk.live_finding(stove) is None:
            return say("The readings are stale.")
        return recheck(self.battery.site, look.readings[stove], command.valves)


def _show(desk: Desk, problem: Phrase | None, blocked: dict[str, Phrase]) -> None:
    shown = {"problem": problem, "blocked": msgspec.to_builtins(blocked)}
    LinkStatus.objects.update_or_create(battery=desk.battery, defaults=shown)
    for stove, why in blocked.items():
        if stove in desk.controls:
            shed_stove(desk.controls[stove], why)


def _end_approval(desk: Desk, command: Command, verdict: Verdict) -> None:
    """The loop takes a step as sent, and would report an approved move that lost one as done."""
    control = desk.controls.get(command.stove.name)
    if control and command.decision_id and control.decision_id == command.decision_id:
        shed_stove(control, say("A step was not written. {why}", why=verdict.note or ""))


def _ending(verdict: Verdict) -> Phrase:
    return say(_ENDED[verdict.status].template, why=verdict.note or "")


def _audit(desk: Desk, command: Command, verdict: Verdict) -> None:
    summary = [_ending(verdict), *(command.sentences or [say("It was a return to local.")])]
    where = {"battery": desk.battery.slug, "stove": command.stove.name}
    record(SYSTEM, "command", summary, **where, command=command.pk, grounds=command.grounds)
