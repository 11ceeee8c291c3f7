"""The alarm list, and one alarm's page."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from dashboard.alarms.forms import RemoveForm, ShelveForm, key_of
from dashboard.alarms.summary import Summary
from dashboard.alarms.words import EventLine, Line
from dashboard.current_battery import current_battery
from dashboard.room.marks import marks
from stoveops.access.roles import Role, limited, roles_of
from stoveops.alarms.handling import SENIOR_ROLES, roles_to_shelve
from stoveops.alarms.models import Alarm, AlarmEvent, Notice

RECENT_EVENTS = 20
RENEW_SECONDS = 60


def alarms_for(request: HttpRequest, *roles: Role) -> QuerySet[Alarm]:
    return limited(request.user, Alarm.objects.select_related("battery"), "battery__slug", *roles)


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    news = AlarmEvent.objects.filter(notify_until__gt=timezone.now())
    failing = Notice.objects.filter(event__in=news).exclude(error="")
    failing = limited(request.user, failing, "event__alarm__battery__slug")
    context = {
        "summary": Summary.for_user(request.user),
        "battery": current_battery(request),
        "failures": dict(failing.values_list("channel", "error")),
    }
    return render(request, "alarms/index.html", context)


@require_safe
@never_cache
def live(request: HttpRequest) -> JsonResponse:
    """The whole of each live part, by its element's id, so a missed answer leaves nothing old."""
    context = {"summary": Summary.for_user(request.user)}
    parts = ["now", "list"] if "list" in request.GET else ["now"]
    html = {f"alarm-{part}": render_to_string(f"alarms/{part}.html", context) for part in parts}
    _renew_login(request)
    return JsonResponse(html, headers=marks(request))


def _renew_login(request: HttpRequest) -> None:
    """Every open page asks for its banner, so a login never runs out under one."""
    period = int(timezone.now().timestamp() // RENEW_SECONDS)
    if request.session.get("renewed") != period:
        request.session["renewed"] = period


@require_safe
def alarm_page(request: HttpRequest, pk: int) -> HttpResponse:
    alarm = get_object_or_404(alarms_for(request), pk=pk)
    roles = roles_of(request.user, alarm.battery)
    context = {
        "battery": alarm.battery,
        "line": Line(alarm),
        "events": [EventLine(event) for event in alarm.events.order_by("-pk")[:RECENT_EVENTS]],
        "shelve_form": ShelveForm() if roles.intersection(roles_to_shelve(alarm)) else None,
        "remove_form": RemoveForm(alarm.battery) if roles.intersection(SENIOR_ROLES) else None,
        "point": key_of(alarm),
    }
    return render(request, "alarms/alarm.html", context)
