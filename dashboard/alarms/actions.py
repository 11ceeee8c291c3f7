"""What people do with alarms. Each is a POST that leads back to the alarm, or to the list."""

import re

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from dashboard.alarms.forms import RemoveForm, ShelveForm
from dashboard.alarms.views import alarms_for
from dashboard.forms import refusal_shown
from stoveops.access.roles import Role, roles_anywhere
from stoveops.alarms import handling
from stoveops.plant.models import Battery

TOKEN = re.compile(r"\b(\d{1,9})-(\d{1,9})-\w+")  # see `Line.token`
MAX_AT_ONCE = 5_000


@require_POST
def acknowledge(request: HttpRequest) -> HttpResponse:
    if not roles_anywhere(request.user):
        raise PermissionDenied
    tokens = TOKEN.findall(request.POST.get("alarms", ""))[:MAX_AT_ONCE]
    seen = {int(pk): int(announcement) for pk, announcement in tokens}
    for pk, alarm in alarms_for(request, *Role).in_bulk(seen).items():
        handling.acknowledge(alarm, seen[pk], request.user)
    return redirect("alarms:index")


@require_POST
def shelve(request: HttpRequest, pk: int) -> HttpResponse:
    with refusal_shown(request):
        alarm = get_object_or_404(alarms_for(request), pk=pk)
        handling.shelve(alarm, **ShelveForm(request.POST).read(), user=request.user)
    return redirect("alarms:alarm", pk)


@require_POST
def unshelve(request: HttpRequest, pk: int) -> HttpResponse:
    handling.unshelve(get_object_or_404(alarms_for(request), pk=pk), request.user)
    return redirect("alarms:alarm", pk)


@require_POST
def remove(request: HttpRequest, slug: str) -> HttpResponse:
    battery = get_object_or_404(Battery, slug=slug)
    with refusal_shown(request):
        asked = RemoveForm(battery, request.POST).read()
        alarm = handling.remove_from_service(battery, **asked, user=request.user)
        return redirect("alarms:alarm", alarm.pk)
    return redirect("alarms:catalogue", slug)


@require_POST
def restore(request: HttpRequest, pk: int) -> HttpResponse:
    handling.restore_to_service(get_object_or_404(alarms_for(request), pk=pk), request.user)
    return redirect("alarms:alarm", pk)
