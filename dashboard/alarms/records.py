"""A battery's alarm history, its report, and the catalogue."""

from collections import Counter
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from dashboard.alarms.forms import HistoryFilter, RemoveForm
from dashboard.alarms.words import PRIORITIES, TONES, EventLine, Line
from dashboard.forms import PeriodFilter
from stoveops.access.roles import roles_of
from stoveops.alarms.catalogue import CATALOGUE
from stoveops.alarms.handling import SENIOR_ROLES
from stoveops.alarms.models import AlarmEvent
from stoveops.alarms.report import FLOOD_PER_WINDOW, TARGET_PER_WINDOW, WINDOW_MS, Report, report_on
from stoveops.alarms.tuning import timings_of
from stoveops.plant.models import Battery
from stoveops.speech import spoken

PAGE_SIZE = 100
MAX_BARS = 2_000
LOOKUPS = {"kind": "alarm__kind", "stove": "alarm__stove__iexact", "before": "pk__lt"}
USUAL_REPORT_MS = 7 * 86_400_000


@require_safe
def history(request: HttpRequest, slug: str) -> HttpResponse:
    """Paged by id, so that new events never shift a page."""
    battery, form = get_object_or_404(Battery, slug=slug), HistoryFilter(request.GET)
    if not form.is_valid():
        return _page(request, battery, "history", form=form)
    period, asked = form.period(battery), form.cleaned_data
    found = AlarmEvent.objects.filter(
        alarm__battery=battery,
        **{lookup: asked[name] for name, lookup in LOOKUPS.items() if asked[name]},
    )
    if asked["first"] or asked["last"]:
        found = found.filter(time_ms__gte=period.start, time_ms__lt=period.stop)
    ids = found.order_by("-pk").values("pk")[: PAGE_SIZE + 1]  # from an index alone
    events = list(AlarmEvent.objects.filter(pk__in=ids).select_related("alarm").order_by("-pk"))
    older = events[PAGE_SIZE - 1].pk if len(events) > PAGE_SIZE else None
    lines = [EventLine(event) for event in events[:PAGE_SIZE]]
    return _page(request, battery, "history", form=form, events=lines, older=older)


@require_safe
def report(request: HttpRequest, slug: str) -> HttpResponse:
    battery, form = get_object_or_404(Battery, slug=slug), PeriodFilter(request.GET)
    if not form.is_valid():
        return _page(request, battery, "report", form=form)
    period = form.period(battery)
    if not form.cleaned_data["first"]:
        period = range(min(period.stop, battery.now_ms) - USUAL_REPORT_MS, period.stop)
    found = report_on(battery, period)
    return _page(
        request,
        battery,
        "report",
        form=form,
        report=found,
        target=TARGET_PER_WINDOW,
        flood=FLOOD_PER_WINDOW,
        priorities=[(PRIORITIES[level], count) for level, count in found.by_priority.items()],
        offenders=[(Line(alarm), count) for alarm, count in found.offenders],
        figure=_figure(found),
    )


@require_safe
def catalogue(request: HttpRequest, slug: str) -> HttpResponse:
    battery = get_object_or_404(Battery, slug=slug)
    timings = timings_of(battery)
    entries = [
        {
            "kind": kind,
            "timing": timings[kind],
            "definition": it,
            "priority": PRIORITIES[it.priority],
            "tone": TONES[it.priority],
            **{name: spoken(getattr(it, name)) for name in ("title", "cause", "action")},
        }
        for kind, it in sorted(CATALOGUE.items(), key=lambda pair: -pair[1].priority)
    ]
    senior = roles_of(request.user, battery).intersection(SENIOR_ROLES)
    form = RemoveForm(battery) if senior else None
    return _page(request, battery, "catalogue", entries=entries, form=form)


def _figure(report: Report) -> dict[str, Any]:
    counts = _busiest(report.windows)
    middles = [(window + 0.5) * WINDOW_MS for window in counts]
    # A ten-minute bar is too thin to see in a week, so it has an outline.
    marker = {"color": "--pen-2", "line": {"color": "--pen-2", "width": 2}}
    bars = {"x": middles, "y": list(counts.values()), "width": WINDOW_MS, "marker": marker}
    return {
        "data": [{"type": "bar", "name": _("Alarms"), **bars}],
        "layout": {
            "showlegend": False,
            "xaxis": {"range": [report.period.start, report.period.stop]},
            "yaxis": {"rangemode": "tozero", "tickformat": "d", "dtick": max(1, report.peak // 5)},
        },
    }


def _busiest(windows: Counter[int]) -> dict[int, int]:
    """Where several bars would share a pixel, only the tallest could be seen."""
    share = (max(windows, default=0) - min(windows, default=0)) // MAX_BARS + 1
    tallest = {window // share: window for window in sorted(windows, key=windows.__getitem__)}
    return {window: windows[window] for window in sorted(tallest.values())}


def _page(request: HttpRequest, battery: Battery, name: str, **context: Any) -> HttpResponse:
    return render(request, f"alarms/{name}.html", {"battery": battery, **context})
