"""A battery's cycles, and the replay of one."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from dashboard.cycles.figures import COLUMNS, CycleRow
from dashboard.cycles.forms import CycleFilter
from dashboard.cycles.replay import Replay
from dashboard.trends.chart import for_script
from dashboard.trends.trend import ask_for_summaries
from stoveops.plant.models import Battery, Cycle
from stoveops.plant.yardsticks import BEST_OF_DAYS, best_cycle, previous_cycle
from stoveops.process.periods import MINUTE_MS
from stoveops.process.samples import from_ms

PAGE_SIZE = 50


@require_safe
def cycles(request: HttpRequest, slug: str) -> HttpResponse:
    battery = get_object_or_404(Battery, slug=slug)
    form = CycleFilter(battery, request.GET)
    page = Paginator(form.cycles(), PAGE_SIZE).get_page(request.GET.get("page"))
    rows = _rows(battery, list(page))
    context = {"battery": battery, "form": form, "page": page, "rows": rows, "columns": COLUMNS}
    return render(request, "cycles/list.html", context, status=400 if form.errors else 200)


@require_safe
@gzip_page
def replay(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    found = Cycle.objects.select_related("stove__battery")
    cycle = get_object_or_404(found, pk=pk, stove__battery__slug=slug)
    battery, played, previous = cycle.stove.battery, Replay(cycle), previous_cycle(cycle)
    best_label = _("Best of %(days)d days") % {"days": BEST_OF_DAYS}
    named = [(_("This cycle"), cycle), (_("Previous cycle"), previous)]
    compared = {label: it for label, it in [*named, (best_label, best_cycle(cycle))] if it}
    context = {
        "battery": battery,
        "cycle": cycle,
        "previous": previous,
        "next": cycle.stove.cycles.filter(gas_start_ms__gt=cycle.gas_start_ms).first(),
        "compared": list(zip(compared, _rows(battery, list(compared.values())), strict=True)),
        "columns": COLUMNS,
        "replay": played,
        "chart": played.chart,
        "events": played.chart.marks,
        "notices": played.notices,
        "step_minutes": played.step_ms // MINUTE_MS,
        "period": [from_ms(ms).isoformat() for ms in (played.chart.first, played.chart.end)],
        "start": for_script(played.chart),
    }
    return render(request, "cycles/replay.html", context)


def _rows(battery: Battery, shown: list[Cycle]) -> list[CycleRow]:
    if any(cycle.finished and cycle.outdated for cycle in shown):
        ask_for_summaries(battery)
    return [CycleRow(cycle, battery.site) for cycle in shown]
