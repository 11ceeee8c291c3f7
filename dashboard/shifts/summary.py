"""What happened in a shift, gathered from the records. The handover and the reports share it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from dashboard.alarms.words import EventLine, Line
from dashboard.room.panel import StovePanel
from dashboard.shifts.choosing import Chosen
from dashboard.words import MODES, signal_label
from stoveops.alarms.life_cycle import WAITING, State
from stoveops.audit.log import spoken_summary
from stoveops.control.commands import link_panel
from stoveops.control.desk import Desk
from stoveops.control.loop.orders import Mode
from stoveops.control.models.decision import ValveTarget
from stoveops.plant.models import Stove
from stoveops.shifts import logbook, spells
from stoveops.shifts.interventions import changed_ms, control_changes, departures
from stoveops.shifts.modes import Term
from stoveops.shifts.report import Report
from stoveops.speech import spoken

MOST_LISTED = 50  # of each kind; the audit log and the alarm history have the rest
LEAST_UNSEEN_SECONDS = 120  # on gas with no tick. Less is only rounding at the ends of burns.


class StoveModes(NamedTuple):
    stove: Stove
    now: StovePanel | None
    seconds: list[tuple[Any, float]]  # on gas, by the mode's label
    story: list[tuple[Any, Term]]


class Listed(NamedTuple):
    rows: list[Any]
    left_out: int

    @classmethod
    def of(cls, rows: list[Any]) -> "Listed":
        """The last ones are kept."""
        return cls(rows[-MOST_LISTED:], max(0, len(rows) - MOST_LISTED))


@dataclass
class Summary:
    chosen: Chosen

    @cached_property
    def report(self) -> Report:
        return Report(self.chosen.battery, self.chosen.period)

    @property
    def stoves(self) -> list[StoveModes]:
        modes = self.report.modes
        return [
            StoveModes(
                stove,
                self._panels.get(stove.name),
                self._seconds(stove),
                [(MODES[Mode(term.mode)], term) for term in modes.story(stove)],
            )
            for stove in modes.terms
        ]

    def _seconds(self, stove: Stove) -> list[tuple[Any, float]]:
        report = self.report
        by_mode = report.modes.seconds([stove], report.period)
        on_gas = report.minutes.on_gas_seconds[report.stoves.index(stove)].sum()
        labelled: list[tuple[Any, float]] = [
            (MODES[Mode(mode)], seconds) for mode, seconds in by_mode.items()
        ]
        if (unseen := on_gas - sum(by_mode.values())) > LEAST_UNSEEN_SECONDS:
            labelled.append((_("Not recorded"), unseen))
        return labelled

    @cached_property
    def departures(self) -> Listed:
        found = departures(self.report.stoves, self.report.period)
        return Listed.of([(it, _moves(it.recommendation), _moves(it)) for it in found])

    @cached_property
    def changes(self) -> Listed:
        battery = self.chosen.battery
        found = Listed.of(list(control_changes(battery, self.report.period)))
        rows = [(it, changed_ms(battery, it), spoken_summary(it)) for it in found.rows]
        return found._replace(rows=rows)

    @cached_property
    def set_aside(self) -> Listed:
        return _spells(spells.set_aside(self.chosen.battery, self.report.period))

    @cached_property
    def bad_instruments(self) -> Listed:
        return _spells(self.report.bad_instruments)

    @cached_property
    def frozen(self) -> list[tuple[str, str, range]]:
        return [(it.stove, signal_label(it.signal), it.period) for it in self.report.frozen]

    @cached_property
    def unalarmed_suspects(self) -> list[tuple[str, str, str]]:
        """Distrusted now, with the alarm still in its delay or explained by another."""
        spelt = (spell for spell, _line in self.bad_instruments.rows if spell.end_ms is None)
        alarmed = {(spell.began.alarm.stove, spell.began.alarm.signal) for spell in spelt}
        return [
            (name, signal_label(signal), spoken(why))
            for name, panel in self._panels.items()
            for signal, why in panel.finding.outcome.suspect.items()
            if panel.live and (name, signal) not in alarmed
        ]

    @property
    def standing_alarms(self) -> list[Line]:
        alarms = self.chosen.battery.alarms.filter(state__in=(*WAITING, State.ACKNOWLEDGED))
        return sorted(map(Line, alarms), key=lambda line: line.urgency)

    @cached_property
    def threads(self) -> list[logbook.Thread]:
        return logbook.threads_in(self.chosen.battery, self.chosen.period)

    @cached_property
    def _panels(self) -> dict[str, StovePanel]:
        if not self.chosen.running:
            return {}
        desk = Desk.load(self.chosen.battery.pk)
        link = link_panel(desk.battery)
        return {name: StovePanel(desk, name, link) for name in desk.controls}


def _spells(found: list[spells.Spell]) -> Listed:
    """Those that still last come at the end, so that they are never left out."""
    found = sorted(found, key=lambda spell: spell.end_ms is None)
    listed = Listed.of(found)
    return listed._replace(rows=[(spell, EventLine(spell.began)) for spell in listed.rows[::-1]])


def _moves(target: ValveTarget) -> list[tuple[str, float]]:
    positions = ((name, getattr(target, name)) for name in ("gas_valve", "air_valve"))
    return [(signal_label(name), at) for name, at in positions if at is not None]
