"""The trend page, and the data that it asks for again as time passes or the reader zooms."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from dashboard.trends.chart import encode, for_script
from dashboard.trends.choice import LONGEST_MS, SHORTEST_MS, USUAL_MINUTES, WINDOWS, TrendForm
from dashboard.trends.trend import Trend
from stoveops.plant.models import Battery
from stoveops.plant.staleness import newest_ms
from stoveops.process.periods import MINUTE_MS
from stoveops.process.samples import from_ms

EVENTS_LISTED = 20


@require_safe
@never_cache  # or Back would show old values as if they were live
def page(request: HttpRequest, slug: str) -> HttpResponse:
    battery = get_object_or_404(Battery, slug=slug)
    query, form = request.GET.copy(), TrendForm(battery, request.GET)
    if faults := [] if form.is_valid() else form.faults:
        query = QueryDict(mutable=True)
    if not query.keys() & {"minutes", "start", "end"}:
        query.update(_end_of_imports(battery, form.now_ms))
    form = TrendForm(battery, query)
    form.full_clean()
    answer = _answer(form)
    settings = {"query": query.urlencode(), "minutes": USUAL_MINUTES}
    context = {
        "battery": battery,
        "form": form,
        "faults": faults,
        "windows": WINDOWS,
        "parts": answer.pop("parts"),
        "start": for_script(answer | settings | {"shortest": SHORTEST_MS, "longest": LONGEST_MS}),
    }
    return render(request, "trends/page.html", context, status=400 if faults else 200)


@require_safe
@never_cache
@gzip_page
def data(request: HttpRequest, slug: str) -> HttpResponse:
    form = TrendForm(get_object_or_404(Battery, slug=slug), request.GET)
    if not form.is_valid():
        return JsonResponse({"errors": form.faults}, status=400)
    return HttpResponse(encode(_answer(form)), content_type="application/json")


def _answer(form: TrendForm) -> dict[str, Any]:
    trend = Trend(form)
    context = {
        "battery": form.battery,
        "chart": trend.chart,
        "notices": trend.notices,
        "step_minutes": trend.step_ms // MINUTE_MS,
        "events": trend.chart.marks[:EVENTS_LISTED],
    }
    names = ("notices", "values", "events")
    parts = {name: render_to_string(f"trends/{name}.html", context) for name in names}
    return {"chart": trend.chart, "now": form.now_ms, "behind": trend.behind, "parts": parts}


def _end_of_imports(battery: Battery, now_ms: int) -> dict[str, str]:
    """A battery that has never been live opens on the last of its history."""
    if battery.latest_ms:
        return {}
    newest = max(newest_ms(stove, 0, now_ms) or 0 for stove in battery.stoves_by_name.values())
    return {"end": from_ms(newest).isoformat()} if newest else {}
