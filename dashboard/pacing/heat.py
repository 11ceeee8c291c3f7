"""The battery's plan as the screens show it: each stove's stored heat, and the next changeover."""

from dataclasses import dataclass
from typing import Self

from django.utils.translation import gettext as _

from dashboard.words import NO_VALUE, Notice, Tone, percent_along, plant_time, signal_label
from stoveops.control.desk import Desk, Finding
from stoveops.process.pacing import Plan, StovePlan
from stoveops.process.periods import DAY_MS
from stoveops.process.signals import Phase
from stoveops.speech import spoken

STALE_PLAN_SECONDS = 300  # a plan is remade about once a minute
SCALE_TOP = 1.5  # times what a blow needs
# Less than this is within the estimate's error, and would make a warning blink.
SLACK_MINUTES = 3
# What the estimate is corrected by, in each phase. Gas and air flow have soft meters to stand in.
SOURCES = {
    Phase.ON_GAS: ("dome_temp", "waste_gas_temp"),
    Phase.ON_BLAST: ("dome_temp", "blast_flow", "blast_temp", "outlet_temp"),
}


@dataclass(frozen=True)
class StoredHeat:
    name: str
    plan: StovePlan
    finding: Finding
    live: bool
    out_of_service: bool
    battery_plan: Plan
    blow_minutes: float  # by the site file

    @classmethod
    def of(cls, desk: Desk, stove: str) -> Self | None:
        """None on a battery that has no plan, so that its screens keep no empty place for one."""
        plan, finding = desk.plan.stoves.get(stove), desk.findings.get(stove)
        if plan is None or finding is None:
            return None
        live = desk.live_finding(stove) is not None and plan_is_current(desk)
        out, spec = stove in desk.loop.demand.out_of_service, desk.battery.site.battery
        return cls(stove, plan, finding, live, out, desk.plan, spec.on_blast_minutes)

    @property
    def minutes_to_blow(self) -> float:
        """What is left of its present blow, or else a whole one."""
        if self.finding.reading.phase is not Phase.ON_BLAST:
            return self.blow_minutes
        changeover = self.battery_plan.changeover
        end = self.finding.phase_since_ms / 1000 + 60 * self.blow_minutes
        if changeover and changeover.outgoing == self.name:
            end = changeover.usual_time
        return max(end - self.battery_plan.time, 0) / 60

    @property
    def needed_at(self) -> float:
        return percent_along(self.minutes_to_blow / self.blow_minutes, 0, SCALE_TOP)

    @property
    def failed_sources(self) -> list[str]:
        reading, suspect = self.finding.reading, self.finding.outcome.suspect
        sources = SOURCES.get(reading.phase, ("dome_temp",)) if reading.phase else ()
        failed = {*reading.bad, *suspect, *(["dome_temp"] if reading.dome_temp is None else [])}
        return [signal_label(name) for name in sources if name in failed]

    @property
    def trusted(self) -> bool:
        return self.live and self.finding.reading.phase is not None and not self.failed_sources

    @property
    def percent(self) -> str:
        return f"{100 * self.plan.reserve:.0f}"

    @property
    def filled(self) -> float:
        return percent_along(self.plan.reserve, 0, SCALE_TOP)

    @property
    def firing_percent(self) -> str:
        rate = self.plan.firing_rate
        return f"{100 * rate:.0f}" if self.live and rate is not None else NO_VALUE

    @property
    def reason(self) -> str:
        return spoken(self.plan.reason) if self.live else ""

    @property
    def holds(self) -> str:
        values = {"minutes": self.plan.holds_minutes, "floor": self.battery_plan.floor}
        if self.battery_plan.set_point is None and self.battery_plan.floor:
            return _("Holds %(floor).0f °C for %(minutes).0f min") % values
        return _("Holds the set point for %(minutes).0f min") % values

    @property
    def outlook(self) -> Notice:
        """The one thing to say of it in a line."""
        if not self.live:
            return Notice(Tone.NORMAL, _("Stale"))
        if not self.trusted:
            return Notice(Tone.WARNING, _("In doubt"), ", ".join(self.failed_sources))
        if self.out_of_service:
            return Notice(Tone.NORMAL, _("Out for repair"))
        if self.finding.reading.phase is Phase.ON_GAS:
            return self._readiness()
        short = self.plan.holds_minutes < self.minutes_to_blow - SLACK_MINUTES
        on_blast = self.finding.reading.phase is Phase.ON_BLAST
        return Notice(self._warning_if(on_blast and short), self.holds)

    def _readiness(self) -> Notice:
        ready, needed = self.plan.ready_minutes, self.plan.needed_minutes
        if ready is None:
            return Notice(self._warning_if(True), _("Will not be ready"))
        if round(ready) == 0:
            return Notice(Tone.NORMAL, _("Ready"))
        late = needed is not None and ready > needed + SLACK_MINUTES
        return Notice(self._warning_if(late), _("Ready in %(minutes).0f min") % {"minutes": ready})

    def _warning_if(self, short: bool) -> Tone:
        """With no set point the mark is a usual blow, and half of all blows fall short of that."""
        return Tone.WARNING if short and self.battery_plan.set_point else Tone.NORMAL


def plan_is_current(desk: Desk) -> bool:
    return desk.is_live and desk.loop.time_ms / 1000 - desk.plan.time < STALE_PLAN_SECONDS


def changeover_notice(desk: Desk) -> Notice | None:
    """It calls for a person only when it differs from the plant's own timetable."""
    advised = desk.plan.changeover
    if advised is None or not plan_is_current(desk):
        return None
    heats = (StoredHeat.of(desk, stove) for stove in (advised.outgoing, advised.incoming))
    if not all(heat and heat.trusted for heat in heats):
        return Notice(Tone.NORMAL, _("No changeover advice while a reading is in doubt."))
    shift = (advised.time - advised.usual_time) / 60
    values = {
        "outgoing": advised.outgoing,
        "incoming": advised.incoming,
        "time": _clock(desk, round(advised.time * 1000)),
        "minutes": abs(shift),
    }
    if abs(shift) < SLACK_MINUTES:
        words = _("Change %(outgoing)s to %(incoming)s at %(time)s, as usual")
        return Notice(Tone.NORMAL, words % values)
    if shift < 0:
        words = _("Change %(outgoing)s to %(incoming)s at %(time)s, %(minutes).0f min sooner")
    else:
        words = _("Change %(outgoing)s to %(incoming)s at %(time)s, %(minutes).0f min later")
    return Notice(Tone.ACTION, words % values, spoken(advised.reason))


def demand_notice(desk: Desk) -> Notice | None:
    """What keeps the battery from its usual running, if anything does."""
    plan, wishes, flow = desk.plan, desk.loop.wishes, desk.loop.demand.gas_allowance
    if plan_is_current(desk) and plan.furnace_stopped:
        return Notice(Tone.WARNING, _("The furnace has stopped"))
    if plan_is_current(desk) and plan.verdict and not plan.verdict.met:
        return Notice(Tone.WARNING, _("The set point cannot be held"), spoken(plan.verdict.reason))
    if flow and wishes.allowance_until_ms:
        values = {"flow": f"{flow:,.0f}", "time": _clock(desk, wishes.allowance_until_ms)}
        return Notice(Tone.NORMAL, _("Gas allowance: %(flow)s Nm³/h until %(time)s") % values)
    return None


def plan_notices(desk: Desk) -> list[Notice]:
    """For the overview's timeline, and the stove page."""
    return list(filter(None, (demand_notice(desk), changeover_notice(desk))))


def _clock(desk: Desk, time_ms: int) -> str:
    """With the date, if it is half a day away or more."""
    soon = abs(time_ms - desk.loop.time_ms) < DAY_MS / 2
    return plant_time(time_ms, desk.battery, "%H:%M" if soon else "%Y-%m-%d %H:%M")
