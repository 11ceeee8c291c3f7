"""One cycle on one time axis: its readings, what was advised, and what people did."""

from django.utils.translation import gettext as _

from dashboard.cycles.advice import load_advice, recommendation_marks
from dashboard.trends import marks
from dashboard.trends.chart import Chart, Line, Pane
from dashboard.trends.lines import load_lines, step_for
from dashboard.trends.overlays import BEST, PREVIOUS, overlay_lines
from stoveops.alarms.life_cycle import Change
from stoveops.plant.models import Cycle
from stoveops.process.periods import MINUTE_MS
from stoveops.process.signals import Phase

VALVES = ["gas_valve", "air_valve"]
TEMPERATURES = ["dome_temp", "waste_gas_temp", "blast_temp"]
ALARM_CHANGES = [Change.RAISED, Change.ACKNOWLEDGED, Change.SHELVED, Change.REMOVED]


class Replay:
    def __init__(self, cycle: Cycle) -> None:
        stove, site = cycle.stove, cycle.stove.battery.site
        # The stored ends of a cycle that is not finished lag behind its spans.
        spans = stove.spans.filter(end_ms__gte=cycle.gas_start_ms).values_list("end_ms", flat=True)
        end_ms = cycle.end_ms if cycle.finished else spans.last() or cycle.end_ms
        period = (cycle.gas_start_ms, max(end_ms, cycle.gas_start_ms + MINUTE_MS))
        burns = spans.filter(phase=Phase.ON_GAS, start_ms__lte=period[1])
        # A valve that is shut, or still opening, would flatten every line beside it.
        lit_ms = cycle.gas_start_ms + round(site.limits.light_off_seconds * 1000)
        firing = (lit_ms, max(burns.last() or 0, lit_ms))

        self.step_ms = step_for(stove, period, len(VALVES + TEMPERATURES))
        valves = _measured(load_lines(stove, VALVES, firing, self.step_ms)[0])
        temperatures = _measured(load_lines(stove, TEMPERATURES, period, self.step_ms)[0])
        overlays = overlay_lines([cycle], TEMPERATURES, [PREVIOUS, BEST])
        self.advised = load_advice(stove, firing)
        lines = [[valves[0], *(self.advised.lines if self.advised else [])], [valves[1]]]
        lines += map(list, zip(temperatures, *overlays, strict=True))
        named = zip(VALVES + TEMPERATURES, lines, strict=True)
        panes = [Pane.of_signal(signal, site, own) for signal, own in named]
        panes[0].weight = 2 if self.advised else 1

        strips = [marks.phase_strip(stove, period)]
        strips += [self.advised.in_charge] if self.advised else []
        found = [
            recommendation_marks(stove, period),
            marks.decision_marks([stove], period),
            marks.mode_marks([stove], period),
            marks.alarm_marks([stove], period, ALARM_CHANGES),
        ]
        self.notices = marks.notices_of_surplus(found)
        events = sorted((mark for kind in found for mark in kind), key=lambda mark: mark.time)
        self.chart = Chart(*period, site.battery.time_zone, panes, strips, events)


def _measured(lines: list[Line]) -> list[Line]:
    for line in lines:
        line.label = _("Measured")
    return lines
