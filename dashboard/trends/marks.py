"""What happened in a period, to be shown along its time axis. Marks come newest first."""

from collections.abc import Collection, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dashboard.alarms.words import EventLine
from dashboard.trends.chart import Mark, Run, Strip
from dashboard.words import PHASES, Notice, Tone
from stoveops.alarms.life_cycle import Change
from stoveops.alarms.models import AlarmEvent
from stoveops.audit.log import spoken_summary
from stoveops.control.models import Decision
from stoveops.plant.models import Stove
from stoveops.process.periods import Stretch
from stoveops.process.signals import Phase
from stoveops.shifts.interventions import changed_ms, control_changes
from stoveops.speech import spoken

MAX_MARKS = 200  # of each kind

_SHADES = {
    Phase.ON_GAS: "--edge/0.3",
    Phase.ON_BLAST: "--ink/0.42",
    Phase.CHANGEOVER: "--ink/0.27",
    Phase.BOTTLED: "--pen-3/0.3",
}
_DECISIONS = {
    Decision.Kind.APPROVE: (gettext_lazy("%(stove)s: approved"), "circle"),
    Decision.Kind.OVERRIDE: (gettext_lazy("%(stove)s: overridden"), "star"),
    Decision.Kind.REJECT: (gettext_lazy("%(stove)s: rejected"), "x"),
}
_ALARM_SYMBOLS = {Tone.ALARM: "diamond", Tone.WARNING: "triangle-up", Tone.ACTION: "circle"}


def phase_strip(stove: Stove, period: Stretch) -> Strip:
    spans = stove.spans.filter(end_ms__gte=period[0], start_ms__lte=period[1])
    names = {phase: str(PHASES[phase]) for phase in Phase}
    runs: list[Run] = []
    for phase, start_ms, end_ms in spans.values_list("phase", "start_ms", "end_ms"):
        extend_runs(runs, Run(start_ms, end_ms, names[Phase(phase)], _SHADES[Phase(phase)]), stove)
    return Strip(stove.name, runs)


def extend_runs(runs: list[Run], run: Run, stove: Stove) -> None:
    """A state lasts until the next is seen, unless the readings have a gap."""
    if runs and run.start - runs[-1].end <= stove.battery.site.gap_seconds * 1000:
        if runs[-1].text == run.text:
            runs[-1].end = run.end
            return
        runs[-1].end = run.start
    runs.append(run)


def notices_of_surplus(kinds: Sequence[list[Mark]]) -> list[Notice]:
    text = _("Only the newest %(count)d events of each kind are marked.") % {"count": MAX_MARKS}
    return [Notice(Tone.NORMAL, text)] if MAX_MARKS in map(len, kinds) else []


def decision_marks(stoves: Sequence[Stove], period: Stretch) -> list[Mark]:
    names, row, marks = {stove.pk: stove.name for stove in stoves}, _("Decisions"), []
    decisions = Decision.objects.filter(stove__in=names, time_ms__range=period)
    for it in decisions.order_by("-time_ms")[:MAX_MARKS]:
        template, symbol = _DECISIONS[Decision.Kind(it.kind)]
        detail = " ".join([*map(spoken, it.sentences), it.reason]).strip()
        title = template % {"stove": names[it.stove_id]}
        marks.append(Mark(it.time_ms, row, symbol, Tone.NORMAL, title, detail, it.user))
    return marks


def mode_marks(stoves: Sequence[Stove], period: Stretch) -> list[Mark]:
    """Changes of mode or of controller, from the audit log."""
    battery, row, marks = stoves[0].battery, _("Decisions"), []
    changes = control_changes(battery, range(period[0], period[1] + 1))
    for it in changes.filter(stove__in=[stove.name for stove in stoves]).reverse()[:MAX_MARKS]:
        time_ms = changed_ms(battery, it)
        title = _("%(stove)s: control changed") % {"stove": it.stove}
        marks.append(Mark(time_ms, row, "square", Tone.NORMAL, title, spoken_summary(it), it.user))
    return marks


def alarm_marks(
    stoves: Sequence[Stove], period: Stretch, changes: Collection[Change] = (Change.RAISED,)
) -> list[Mark]:
    """Of these stoves, and of their battery as a whole."""
    events = AlarmEvent.objects.filter(
        alarm__battery=stoves[0].battery,
        alarm__stove__in=["", *(stove.name for stove in stoves)],
        change__in=changes,
        time_ms__range=period,
    )
    row, marks = _("Alarms"), []
    for event in events.select_related("alarm").order_by("-time_ms")[:MAX_MARKS]:
        said = EventLine(event)
        if event.change == Change.RAISED:
            tone, symbol, detail = said.line.tone, _ALARM_SYMBOLS[said.line.tone], said.detail
        else:
            tone, symbol, detail = Tone.NORMAL, "diamond-open", f"{said.change} {said.detail}"
        marks.append(Mark(event.time_ms, row, symbol, tone, str(event.alarm), detail, event.user))
    return marks
