"""Two controllers' advice side by side, over any range."""

from collections.abc import Iterator
from http import HTTPStatus
from math import isnan, sqrt
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from dashboard.supervision.forms import PERIODS, ComparisonForm
from dashboard.supervision.words import VALVE_LABELS, WISH_LABELS
from dashboard.words import NO_VALUE, controller_label
from stoveops.plant.models import Battery
from stoveops.shifts.agreement import (
    HORIZON_MS,
    SMALLEST_MOVE,
    WISHES,
    Followed,
    Outcome,
    Tally,
    Wish,
    share,
)
from stoveops.shifts.comparison import Comparison, Episode

PAGE_SIZE = 25
FEW_EPISODES = 20  # a mean of fewer is marked as saying little


class Cell(NamedTuple):
    share: float | None
    agrees: bool


@require_safe
def comparison(request: HttpRequest, slug: str) -> HttpResponse:
    battery = get_object_or_404(Battery, slug=slug)
    form = ComparisonForm(battery, request.GET.dict())
    context: dict[str, Any] = {"battery": battery, "form": form, "periods": PERIODS.items()}
    if form.is_valid():
        context |= _findings(battery, form)
    status = HTTPStatus.BAD_REQUEST if form.errors else HTTPStatus.OK
    return render(request, "supervision/comparison.html", context, status=status)


def _findings(battery: Battery, form: ComparisonForm) -> dict[str, Any]:
    asked = form.cleaned_data
    found = Comparison(battery, form.stoves, asked["first"], asked["second"], form.period)
    total, page = found.total, asked["page"]
    names = [controller_label(asked["first"]), controller_label(asked["second"]), _("Neither")]
    episodes = found.episodes(asked["followed"], (page - 1) * PAGE_SIZE, PAGE_SIZE)
    return {
        "asked": asked,
        "first": names[Followed.FIRST],
        "second": names[Followed.SECOND],
        "names": list(enumerate(names)),
        "incomplete": found.incomplete,
        "total": total,
        "seconds": total.both.sum(),
        "both_able": share(total.both.sum(), total.seconds.sum()),
        "wishes": [WISH_LABELS[wish] for wish in WISHES],
        "matrix": [(WISH_LABELS[wish], _cells(total, wish)) for wish in WISHES],
        "stoves": [(it, tally, tally.both.sum()) for it, tally in found.by_stove.items()],
        "pairs": [
            (
                pair,
                *map(controller_label, pair),
                tally,
                {*pair} == {asked["first"], asked["second"]},
            )
            for pair, tally in found.by_pair.items()
            if tally.agreement is not None
        ],
        "outcomes": list(_outcomes(total, names)),
        "episodes": [_line(episode, names) for episode in episodes],
        "older": page + 1 if total.episodes(asked["followed"]) > page * PAGE_SIZE else None,
        "figure": _figure(found, form.period),
        "horizon": HORIZON_MS // 60_000,
        "smallest": SMALLEST_MOVE,
    }


def _cells(total: Tally, wish: Wish) -> list[Cell]:
    both = total.both
    return [Cell(share(both[wish, other], both.sum()), wish is other) for other in WISHES]


def _outcomes(total: Tally, names: list[str]) -> Iterator[dict[str, Any]]:
    for followed in Followed:
        for went in WISHES:
            sums = Outcome(*total.outcomes[followed, went])
            if not sums.episodes:
                continue
            mean = share(sums.dome_next, sums.measured)
            before = share(sums.dome_before, sums.measured)
            yield {
                "followed": names[followed],
                "went": VALVE_LABELS[went],
                "episodes": round(sums.episodes),
                "seconds": sums.seconds / sums.episodes,
                "measured": round(sums.measured),
                "few": sums.measured < FEW_EPISODES,
                "before": _signed(before),
                "next": _signed(mean),
                "spread": _spread(sums),
                "turn": _signed(share(sums.dome_next - sums.dome_before, sums.measured)),
            }


def _spread(sums: Outcome) -> str:
    """The standard deviation of what the dome did next."""
    if sums.measured < 2:
        return NO_VALUE
    squares = sums.dome_next_squared - sums.dome_next**2 / sums.measured
    return f"{sqrt(max(squares, 0) / (sums.measured - 1)):.1f}"


def _line(episode: Episode, names: list[str]) -> dict[str, Any]:
    return {
        "episode": episode,
        "first": WISH_LABELS[Wish(episode.first)],
        "second": WISH_LABELS[Wish(episode.second)],
        "followed": names[episode.followed],
        "valve": _signed(episode.valve),
        "before": _signed(episode.dome_before),
        "next": _signed(episode.dome_next),
    }


def _signed(value: float | None) -> str:
    return NO_VALUE if value is None or isnan(value) else f"{value:+z.1f}"


def _figure(found: Comparison, period: range) -> dict[str, Any]:
    """Stacked, so that the part of the agreement which is only holding shows for what it is."""
    steps = {ms: tally for ms, tally in found.over_time.items() if tally.agreement is not None}
    holds = [tally.both_hold or 0 for tally in steps.values()]
    moves = [(tally.agreement or 0) - (tally.both_hold or 0) for tally in steps.values()]
    middles = [ms + found.step_ms // 2 for ms in steps]
    bars = {"type": "bar", "x": middles, "width": 0.85 * found.step_ms}
    parts = [
        (_("Both hold"), holds, "--edge/0.55"),
        (_("Both move the same way"), moves, "--pen-2"),
    ]
    return {
        "data": [
            {
                **bars,
                "name": name,
                "y": [round(100 * y, 1) for y in ys],
                "marker": {"color": colour},
            }
            for name, ys, colour in parts
        ],
        "layout": {
            "barmode": "stack",
            "legend": {"traceorder": "normal"},
            "xaxis": {"range": [period.start - found.step_ms, period.stop + found.step_ms]},
            "yaxis": {"range": [0, 100], "ticksuffix": " %"},
        },
    }
