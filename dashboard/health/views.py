from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from ninja.errors import AuthenticationError
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from dashboard.api import errors
from dashboard.api.rates import BearerToken
from dashboard.health import outages
from dashboard.health.checks import FAULT, WARNING, WELL, BatteryRow, service_checks
from dashboard.health.metrics import Scrape
from stoveops.access.roles import batteries_for
from stoveops.plant.models import Battery
from stoveops.upkeep import presence, vitals

WORST_FIRST = (FAULT, WARNING, WELL)
SHOWN_BATTERIES = 100


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    return render(request, "health/index.html", _context(request))


@require_safe
@never_cache
def live(request: HttpRequest) -> HttpResponse:
    return render(request, "health/live.html", _context(request))


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Open to all, so it says nothing of the plant."""
    try:
        Battery.objects.exists()
        if not settings.EMBEDDED:
            presence.redis_client().ping()
    except outages.ERRORS as error:
        return outages.report(request, error, JsonResponse({"status": "unavailable"}, status=503))
    return JsonResponse({"status": "ok"})


@login_not_required
@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    """Of the services, and of the token's own battery."""
    try:
        if (token := BearerToken()(request)) is None:
            raise AuthenticationError
        (own,) = vitals.of_batteries(Battery.objects.filter(pk=token.battery_id))
        text = generate_latest(Scrape(vitals.of_services(), own))
    except errors.EXPLAINED as error:
        return errors.explain(request, error)
    return HttpResponse(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)


def _context(request: HttpRequest) -> dict[str, Any]:
    services = vitals.of_services()
    rows = [BatteryRow(one) for one in vitals.of_batteries(batteries_for(request.user))]
    rows.sort(key=lambda row: WORST_FIRST.index(row.tone))
    checks = list(service_checks(services, rows, Battery.objects.count()))
    tones = {check.tone for check in checks} | {row.tone for row in rows}
    return {
        "tone": min(tones, key=WORST_FIRST.index),
        "checks": checks,
        "rows": rows[:SHOWN_BATTERIES],
        "left_out": len(rows[SHOWN_BATTERIES:]),
        "processes": services.processes,
    }
