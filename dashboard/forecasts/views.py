"""What a forecast rests on, and how forecasts have done."""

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
    context = {
        "forecast": forecast,
        "said": said,
        "battery": stove.battery,
        "holds": (said.minutes_to_loss or 0) >= len(said.blast) - 1,
        "figure": forecast_figure(forecast, measured, cases.values()),
        "cited": [(citation, cases.get(citation.case_id)) for citation in said.citations],
        "attributes": closeness_rows(forecast.asked, said),
        "others": stove.forecasts.filter(**same_blow).only("stove", *LISTED_FIELDS),
    }
    return render(request, "forecasts/detail.html", context)


def accuracy(request: HttpRequest, slug: str) -> HttpResponse:
    battery = get_object_or_404(Battery, slug=slug)
    days = {str(days): days for days in PERIODS}.get(request.GET.get("days", ""), DEFAULT_PERIOD)
    forecasts = Forecast.objects.filter(
        stove__battery=battery, start_ms__gte=battery.latest_ms - days * DAY_MS
    )
    scored = forecasts.filter(error__isnull=False)
    at_start = scored.filter(kind=Kind.START)
    listed = forecasts.select_related("stove").only("stove__name", *LISTED_FIELDS)
    newest = (listed.filter(stove=s, pending=True).first() for s in battery.stoves_by_name.values())
    errors = at_start.order_by("start_ms").values_list(
        "start_ms", "error", "published_error", "previous_error"
    )
    context = {
        "battery": battery,
        "days": days,
        "periods": PERIODS,
        "approved": BlastCase.objects.filter(battery=battery, status=Status.APPROVED).count(),
        "kinds": _by_kind(scored),
        "baselines": at_start.aggregate(
            published=Avg("published_error"), previous=Avg("previous_error")
        ),
        "figure": error_figure(list(errors), battery.site),
        "current": [forecast for forecast in newest if forecast],
        "recent": listed.filter(kind=Kind.START, pending=False).order_by("-start_ms")[:LISTED],
    }
    return render(request, "forecasts/accuracy.html", context)


def _by_kind(scored: QuerySet[Forecast]) -> list[dict[str, object]]:
    rows = (
        scored.order_by("kind")
        .values("kind")
        .annotate(
            count=Count("pk"),
            mean_error=Avg("error"),
            mean_covered=Avg("covered"),
            mean_loss_error=Avg(Abs("loss_error")),
        )
    )
    return [{**row, "label": Forecast.KINDS[row["kind"]]} for row in rows]
