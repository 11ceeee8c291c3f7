"""The alarm list, and one alarm's page."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from dashboard.alarms.forms import RemoveForm, ShelveForm, key_of
from dashboard.alarms.summary import Summary
from dashboard.alarms.words import EventLine, Line
from dashboard.room.navigation import current_battery
from stoveops.access.roles import roles_of
from stoveops.alarms.handling import SENIOR_ROLES, roles_to_shelve
from stoveops.alarms.models import Alarm, Notice

RECENT_EVENTS = 20


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    failing = Notice.objects.filter(event__notify_until__gt=timezone.now()).exclude(error="")
    context = {
        "summary": Summary(),
        "battery": current_battery(request),
        "failures": dict(failing.values_list("channel", "error")),
    }
    return render(request, "alarms/index.html", context)


@require_safe
@never_cache
def live(request: HttpRequest) -> JsonResponse:
    """The whole of each live part, by its element's id, so a missed answer leaves nothing old."""
    context = {"summary": Summary()}
    parts = ["now", "list"] if "list" in request.GET else ["now"]
    return JsonResponse(
        {f"alarm-{part}": render_to_string(f"alarms/{part}.html", context) for part in parts}
    )


@require_safe
def alarm_page(request: HttpRequest, pk: int) -> HttpResponse:
    alarm = get_object_or_404(Alarm.objects.select_related("battery"), pk=pk)
    roles = roles_of(request.user)
    context = {
        "battery": alarm.battery,
        "line": Line(alarm),
        "events": [EventLine(event) for event in alarm.events.order_by("-pk")[:RECENT_EVENTS]],
        "shelve_form": ShelveForm() if roles.intersection(roles_to_shelve(alarm)) else None,
        "remove_form": RemoveForm(alarm.battery) if roles.intersection(SENIOR_ROLES) else None,
        "point": key_of(alarm),
    }
    return render(request, "alarms/alarm.html", context)
