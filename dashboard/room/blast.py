"""Will the blast hold? Its temperature now, and what the forecasts say."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import msgspec
from django.utils.translation import gettext as _
from msgspec import Struct

from casebase.blast.mixer import LOST_BELOW
from casebase.blast.schedule import Kind
from dashboard.room.gauges import Gauge
from dashboard.room.panel import StovePanel
from dashboard.words import Notice, Tone
from stoveops.control.desk import Desk
from stoveops.process.periods import MINUTE_MS
from stoveops.process.signals import Phase
from stoveops.speech import retold

# A blow's first readings are of a mixer that is still settling.
SETTLING_MINUTES = 3


class Curve(Struct):
    """What the screens use of a forecast's summary."""

    id: int
    kind: Kind
    start_ms: int
    step_seconds: float
    blast_temp: list[float]
    low: list[float]
    high: list[float]
    outlet_temp: list[float]
    set_point: float | None
    minutes_to_loss: float | None
    warnings: list[str]

    @classmethod
    def current(cls, desk: Desk) -> dict[str, Self]:
        """A provisional forecast starts where its burn ends, but its blow must wait its turn."""
        curves = {name: msgspec.convert(said, cls) for name, said in desk.loop.forecasts.items()}
        blow_ms = round(desk.battery.site.battery.on_blast_minutes * MINUTE_MS)
        blowing = (it for it in desk.findings.values() if it.phase is Phase.ON_BLAST)
        turn_ms = max((it.phase_since_ms + blow_ms for it in blowing), default=0)
        turn_ms = max(turn_ms, desk.loop.time_ms)
        for curve in sorted(curves.values(), key=lambda it: it.start_ms):
            if curve.provisional:
                curve.start_ms = max(curve.start_ms, turn_ms)
                turn_ms = curve.start_ms + blow_ms
        return curves

    @property
    def provisional(self) -> bool:
        return self.kind is Kind.PROVISIONAL

    @property
    def minutes(self) -> list[float]:
        return [step * self.step_seconds / 60 for step in range(len(self.blast_temp))]

    @property
    def times_ms(self) -> list[float]:
        return [self.start_ms + minute * MINUTE_MS for minute in self.minutes]


@dataclass
class Blast:
    panels: list[StovePanel]
    curves: dict[str, Curve]

    @cached_property
    def blower(self) -> StovePanel | None:
        """Of two stoves on blast, the one that came on last: it carries the furnace from here."""
        blowing = [panel for panel in self.panels if panel.phase is Phase.ON_BLAST]
        return max(blowing, key=lambda p: (p.live, p.finding.phase_since_ms), default=None)

    @property
    def gauge(self) -> Gauge | None:
        return self.blower.gauges["blast_temp"] if self.blower else None

    @property
    def notices(self) -> list[Notice]:
        if not any(panel.live for panel in self.panels):
            return [Notice(Tone.NORMAL, _("No outlook without live readings."))]
        if self.blower is None or not self.blower.live:
            return [Notice(Tone.WARNING, _("No stove is known to be on blast."))]
        foreseen = {name for name, curve in self.curves.items() if curve.provisional}
        coming = [p for p in self.panels if p.name in foreseen and p.phase is not Phase.ON_BLAST]
        notices = outlook(self.blower, self.curves.get(self.blower.name))
        if panel := min(coming, key=lambda p: self.curves[p.name].start_ms, default=None):
            tone, title, _detail = outlook(panel, self.curves[panel.name])[0]
            notices.append(Notice(tone, _("%s next:") % panel.name, title))
        return notices


def outlook(panel: StovePanel, curve: Curve | None) -> list[Notice]:
    """A stove's present or coming blow in a sentence, then the reasons to doubt it."""
    if not panel.live:
        return [Notice(Tone.NORMAL, _("No outlook without live readings."))]
    doubts = [Notice(Tone.WARNING, retold(it)) for it in curve.warnings] if curve else []
    if curve and panel.phase is Phase.ON_BLAST and not panel.gauges["blast_temp"].trusted:
        blind = _("The blast temperature is not trusted, so the forecast cannot be checked.")
        doubts.insert(0, Notice(Tone.WARNING, blind))
    return [_shortfall(panel) or _expectation(panel, curve), *doubts]


def _shortfall(panel: StovePanel) -> Notice | None:
    """What is measured outranks what was forecast."""
    set_point, blast = panel.set_point, panel.gauges["blast_temp"]
    settled = panel.phase is Phase.ON_BLAST and panel.phase_minutes >= SETTLING_MINUTES
    if not (settled and set_point and blast.trusted and blast.value):
        return None
    if blast.value >= set_point - 2 * LOST_BELOW:  # twice, so that noise does not make it blink
        return None
    values = {"short": set_point - blast.value, "set_point": set_point}
    return Notice(Tone.WARNING, _("%(short).0f °C below the %(set_point).0f °C set point") % values)


def _expectation(panel: StovePanel, curve: Curve | None) -> Notice:
    if curve is None or not curve.blast_temp:
        why = _("It needs approved cases, and a record of the start of the burn or blow.")
        return Notice(Tone.NORMAL, _("No forecast."), why)
    values = {"peak": max(curve.blast_temp), "last": curve.blast_temp[-1]}
    if curve.set_point is None:
        sentence = _("Peaks at %(peak).0f °C, ends at %(last).0f °C")
        return Notice(Tone.NORMAL, sentence % values)
    values["set_point"] = curve.set_point
    if curve.minutes_to_loss is None or curve.minutes_to_loss >= curve.minutes[-1]:
        return Notice(Tone.NORMAL, _("Holds %(set_point).0f °C to the end of the blow") % values)
    values["early"] = max(1, curve.minutes[-1] - curve.minutes_to_loss)
    sentence = _("Loses %(set_point).0f °C about %(early).0f min before the end of the blow")
    return Notice(Tone.WARNING, sentence % values)
