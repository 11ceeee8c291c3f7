"""What a forecast rests on, and how forecasts have done."""

from collections.abc import Iterable
from operator import attrgetter, itemgetter
from statistics import fmean

from django.db.models import Avg, Count, QuerySet
from django.db.models.functions import Abs
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from casebase.blast.schedule import Kind
from casebase.forecasting import measured_blast
from casebase.loading import load_blows
from casebase.models import BlastCase, Forecast, Status
from dashboard.forecasts.closeness import closeness_rows
from dashboard.forecasts.figures import error_figure, forecast_figure
from stoveops.access.roles import limited
from stoveops.plant.models import Battery
from stoveops.process.periods import DAY_MS

PERIODS = (1, 7, 30, 365)  # days
DEFAULT_PERIOD = 7
LISTED = 30
LISTED_FIELDS = ("kind", "minute", "made_ms", "start_ms", "pending", "error", "covered")


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    own = limited(request.user, Forecast.objects.all(), "stove__battery__slug")
    forecast = get_object_or_404(own.select_related("stove__battery"), pk=pk)
    stove, said = forecast.stove, forecast.said
    measured = forecast.measured
    if forecast.pending and forecast.kind != Kind.PROVISIONAL:
        measured = measured_blast(stove, forecast.start_ms, stove.battery.latest_ms)
    cases = load_blows([citation.case_id for citation in said.citations])
    same_blow = {"pending": True} if forecast.pending else {"start_ms": forecast.start_ms}
    # Asked for them in order, SQLite would read the whole year in that order.
    others = stove.forecasts.filter(**same_blow).only("stove", *LISTED_FIELDS).order_by()
    context = {
        "forecast": forecast,
        "said": said,
        "battery": stove.battery,
        "holds": (said.minutes_to_loss or 0) >= len(said.blast) - 1,
        "figure": forecast_figure(forecast, measured, cases.values()),
        "cited": [(citation, cases.get(citation.case_id)) for citation in said.citations],
        "attributes": closeness_rows(forecast.asked, said),
        "others": sorted(others, key=attrgetter("made_ms", "pk"), reverse=True),
    }
    return render(request, "forecasts/detail.html", context)


def accuracy(request: HttpRequest, slug: str) -> HttpResponse:
    battery = get_object_or_404(Battery, slug=slug)
    days = {str(days): days for days in PERIODS}.get(request.GET.get("days", ""), DEFAULT_PERIOD)
    stoves, since_ms = list(battery.stoves.all()), battery.latest_ms - days * DAY_MS
    scored = Forecast.objects.filter(stove__in=stoves, start_ms__gte=since_ms, error__isnull=False)
    at_start = scored.filter(kind=Kind.START)
    listed = Forecast.objects.select_related("stove").only("stove__name", *LISTED_FIELDS)
    newest = (listed.filter(stove=s, pending=True).first() for s in battery.stoves_by_name.values())
    columns = ("start_ms", "error", "published_error", "previous_error")
    errors = sorted(at_start.order_by().values_list(*columns), key=itemgetter(0))
    ended = listed.filter(kind=Kind.START, pending=False, start_ms__gte=since_ms).order_by(
        "-start_ms"
    )
    recent = [row for stove in stoves for row in ended.filter(stove=stove)[:LISTED]]
    context = {
        "battery": battery,
        "days": days,
        "periods": PERIODS,
        "approved": BlastCase.objects.filter(battery=battery, status=Status.APPROVED).count(),
        "kinds": _by_kind(scored),
        "baselines": {
            "published": _mean(row[2] for row in errors),
            "previous": _mean(row[3] for row in errors),
        },
        "figure": error_figure(errors, battery.site),
        "current": [forecast for forecast in newest if forecast],
        "recent": sorted(recent, key=attrgetter("start_ms"), reverse=True)[:LISTED],
    }
    return render(request, "forecasts/accuracy.html", context)


def _by_kind(scored: QuerySet[Forecast]) -> list[dict[str, object]]:
    """A query for each, since grouping would sort a year of them."""
    sums = {
        "count": Count("*"),
        "mean_error": Avg("error"),
        "mean_covered": Avg("covered"),
        "mean_loss_error": Avg(Abs("loss_error")),
    }
    rows = (
        scored.filter(kind=kind).aggregate(**sums) | {"label": label}
        for kind, label in Forecast.KINDS.items()
    )
    return [row for row in rows if row["count"]]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
