"""One stove as the screens show it: its state, its gauges and what to do about it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from math import ceil
from typing import Any, NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dashboard import words
from dashboard.pacing.heat import StoredHeat
from dashboard.room.conditions import stove_notices
from dashboard.room.gauges import Gauge, gauges_of, temperatures_of
from dashboard.words import Notice, Tone, number
from stoveops.control.desk import Desk, Finding
from stoveops.control.loop.orders import Mode
from stoveops.control.loop.outcome import Outcome
from stoveops.control.models import Command, Decision, Recommendation, StoveControl
from stoveops.process.advice import HOLD, Valves, say
from stoveops.process.periods import MINUTE_MS
from stoveops.process.signals import Phase, Reading
from stoveops.process.site import Site
from stoveops.speech import spoken

NOTICE_LINES = 3  # that a panel of the overview has room for

COMMAND_STATES = {
    Command.Status.PENDING: (Tone.NORMAL, gettext_lazy("pending")),
    Command.Status.SENT: (Tone.NORMAL, gettext_lazy("sent")),
    Command.Status.CONFIRMED: (Tone.NORMAL, gettext_lazy("confirmed")),
    Command.Status.REFUSED: (Tone.WARNING, gettext_lazy("refused")),
    Command.Status.EXPIRED: (Tone.WARNING, gettext_lazy("expired")),
    Command.Status.UNKNOWN: (Tone.ALARM, gettext_lazy("unknown")),
}


class Move(NamedTuple):
    valve: str
    label: str
    start: str
    end: str


@dataclass
class Ask:
    """A recommendation that waits for an answer, or a decision that waits for the valve."""

    row: Recommendation | Decision
    moves: list[Move]
    reason: str
    source: str

    @property
    def seconds_left(self) -> int:
        return ceil(_seconds_until(self.row.expires_at))


class StovePanel:
    def __init__(self, desk: Desk, name: str, link: dict[str, Any]) -> None:
        self.name = name
        self.site = desk.battery.site
        self.set_point = desk.loop.set_point
        self.heat = StoredHeat.of(desk, name)
        self.control: StoveControl = desk.controls[name]
        self.finding = desk.findings.get(name) or _nothing_known(name)
        self.live = desk.live_finding(name) is not None
        self._left_out = not self.live and desk.is_live
        self._link = link

    @property
    def phase(self) -> Phase | None:
        return self.finding.reading.phase

    @property
    def phase_label(self) -> str:
        return str(words.PHASES[self.phase])

    @property
    def phase_minutes(self) -> int:
        return (self.finding.time_ms - self.finding.phase_since_ms) // MINUTE_MS

    @property
    def planned_minutes(self) -> float | None:
        return planned_minutes(self.site, self.phase)

    @property
    def mode_label(self) -> str:
        return str(words.MODES[Mode(self.control.mode)])

    @property
    def controller_label(self) -> str:
        outcome = self.finding.outcome
        in_charge = outcome.controller if outcome.advice else self.control.main
        return words.controller_label(in_charge) if in_charge else _("No controller")

    @property
    def reason(self) -> str:
        outcome = self.finding.outcome
        return spoken(outcome.limited or outcome.reason)

    @property
    def auto_minutes_left(self) -> int:
        until = self.control.auto_until
        return ceil(_seconds_until(until) / 60) if until else 0

    @cached_property
    def gauges(self) -> dict[str, Gauge]:
        ask = self.decision or self.recommendation
        wanted = ask.row.valves if ask else HOLD
        return gauges_of(self.finding, self.site.limits, wanted, self.control.envelope)

    @property
    def temperatures(self) -> list[Gauge]:
        return temperatures_of(self.finding, self.site.limits)

    @property
    def other_gauges(self) -> list[Gauge]:
        """Those with no bar of their own, if the stove reports them."""
        rest = (gauge for gauge in self.gauges.values() if gauge.scale is None)
        return [gauge for gauge in rest if gauge.value is not None or gauge.flag]

    @cached_property
    def notices(self) -> list[Notice]:
        return words.most_urgent_first(list(self._notices()))

    @property
    def brief_notices(self) -> list[Notice]:
        """When there are too many, the last line stands for the rest."""
        if len(self.notices) <= NOTICE_LINES:
            return self.notices
        first, rest = self.notices[: NOTICE_LINES - 1], self.notices[NOTICE_LINES - 1 :]
        titles = " · ".join(notice.title for notice in rest)
        return [*first, Notice(rest[0].tone, _("%d more:") % len(rest), titles)]

    @cached_property
    def recommendation(self) -> Ask | None:
        standing = self.control.recommendation
        if not (self.live and standing and _seconds_until(standing.expires_at)):
            return None
        reason = spoken(standing.why)
        source = words.controller_label(standing.controller)
        return Ask(standing, self.moves(standing.valves), reason, source)

    @cached_property
    def decision(self) -> Ask | None:
        """Not on stale readings: nobody should then move a valve by hand on our word."""
        active = self.control.decision
        if not (self.live and active and _seconds_until(active.expires_at)):
            return None
        return Ask(active, self.moves(active.valves), active.reason, active.user)

    @property
    def command(self) -> Notice | None:
        """The last write to this stove: its state, what it was, and why it ended so."""
        command = self._link["commands"].get(self.name)
        if command is None:
            return None
        tone, state = COMMAND_STATES[command["status"]]
        moves = self.moves(command["target"])
        what = ", ".join(f"{move.label} {move.end} %" for move in moves) or _("Back to local")
        return Notice(tone, str(state), f"{what}. {spoken(command['note'])}".strip())

    def moves(self, target: Valves) -> list[Move]:
        reading = self.finding.reading
        valves = [("gas", reading.gas_valve, target.gas), ("air", reading.air_valve, target.air)]
        return [
            Move(valve, words.signal_label(f"{valve}_valve"), number(start, 1), number(end, 1))
            for valve, start, end in valves
            if end is not None
        ]

    def _notices(self) -> Iterator[Notice]:
        if self._left_out:
            yield Notice(Tone.ALARM, _("No fresh readings from this stove"))
        if self.live:
            yield from stove_notices(self.control, self.finding, self.gauges)
        blocked = self._link["blocked"].get(self.name)
        if blocked and self.live and self.phase is Phase.ON_GAS:
            yield Notice(Tone.WARNING, _("Cannot write"), spoken(blocked))
        if why := self.control.shed_reason:
            yield Notice(Tone.WARNING, _("Left auto"), spoken(why))


def planned_minutes(site: Site, phase: Phase | None) -> float | None:
    spec = site.battery
    plan = {Phase.ON_GAS: spec.on_gas_minutes, Phase.ON_BLAST: spec.on_blast_minutes}
    return plan.get(phase) if phase else None


def _nothing_known(stove: str) -> Finding:
    outcome = Outcome(controller=None, reason=say("There are no readings yet."))
    return Finding(0, Reading(stove), outcome, None, 0)


def _seconds_until(deadline: datetime) -> float:
    return max(0.0, (deadline - timezone.now()).total_seconds())
