"""What the controllers advised during a burn, as it was recorded then."""

from typing import NamedTuple

import numpy as np
from django.db.models import Avg, F, Min
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dashboard.trends.chart import Line, Mark, Run, Strip
from dashboard.trends.lines import line_of_points
from dashboard.trends.marks import MAX_MARKS, extend_runs
from dashboard.words import MODES, Tone, controller_label
from stoveops.control.loop.orders import CONTROLLERS, Mode
from stoveops.control.models import AdviceRecord, Recommendation
from stoveops.plant.models import Stove
from stoveops.process.periods import Stretch
from stoveops.speech import spoken

MAX_POINTS = 2_400  # of a controller; more are averaged

_SHADES = {Mode.AUTO: "--pen-4/0.4", Mode.ADVISORY: "--pen-3/0.25"}
_FATES = {
    Recommendation.Status.STANDING: gettext_lazy("Recommended, and still standing"),
    Recommendation.Status.APPROVED: gettext_lazy("Recommended, then approved"),
    Recommendation.Status.OVERRIDDEN: gettext_lazy("Recommended, then overridden"),
    Recommendation.Status.REJECTED: gettext_lazy("Recommended, then rejected"),
    Recommendation.Status.REPLACED: gettext_lazy("Recommended, then replaced"),
    Recommendation.Status.WITHDRAWN: gettext_lazy("Recommended, then withdrawn"),
    Recommendation.Status.EXPIRED: gettext_lazy("Recommended, and not answered"),
}


class Advised(NamedTuple):
    lines: list[Line]  # the gas valve position that each controller wanted
    in_charge: Strip


def load_advice(stove: Stove, burn: Stretch) -> Advised | None:
    slots = (
        AdviceRecord.objects.filter(stove=stove, time_ms__range=burn)
        .values("mode", "controller", slot=F("time_ms") / max((burn[1] - burn[0]) // MAX_POINTS, 1))
        .annotate(at=Min("time_ms"), **{f"{name}_wanted": Avg(name) for name in CONTROLLERS})
        .order_by("at")
    )
    wanted = (f"{name}_wanted" for name in CONTROLLERS)
    if not (rows := list(slots.values_list("mode", "controller", "at", *wanted))):
        return None
    times, *columns = np.array([row[2:] for row in rows], dtype=np.float64).T
    lines = []
    for pen, (name, column) in enumerate(zip(CONTROLLERS, columns, strict=True), 2):
        line = line_of_points(times.astype(np.int64), column, "gas_valve", stove.battery.site)
        line.label, line.pen = controller_label(name), pen
        lines += [line] if line.summary else []
    states = {state: _state(*state) for state in {row[:2] for row in rows}}
    runs: list[Run] = []
    for row in rows:
        extend_runs(runs, Run(row[2], row[2], *states[row[:2]]), stove)
    return Advised(lines, Strip(_("Mode"), runs))


def recommendation_marks(stove: Stove, period: Stretch) -> list[Mark]:
    made = Recommendation.objects.filter(stove=stove, time_ms__range=period)
    row, marks = _("Advice"), []
    for it in made.defer("inputs", "versions").order_by("-time_ms")[:MAX_MARKS]:
        said = " ".join(map(spoken, [*it.sentences, it.why]))
        title, who = str(_FATES[Recommendation.Status(it.status)]), controller_label(it.controller)
        marks.append(Mark(it.time_ms, row, "circle-open", Tone.NORMAL, title, said, who))
    return marks


def _state(mode: str, controller: str) -> tuple[str, str]:
    """In off and shadow no controller is in charge."""
    text = str(MODES.get(mode, mode))  # type: ignore[call-overload]
    if controller and mode in _SHADES:
        return f"{text} · {controller_label(controller)}", _SHADES[Mode(mode)]
    return text, "--edge/0.15"
