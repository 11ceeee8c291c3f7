"""An address that names no battery is about the one that this browser last looked at."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from stoveops.access.roles import batteries_for
from stoveops.plant.models import Battery

View = Callable[..., HttpResponse]

BATTERY_COOKIE = "stoveops_battery"  # set by masthead.js


def current_battery(request: HttpRequest) -> Battery | None:
    allowed = batteries_for(request.user)
    return allowed.filter(slug=request.COOKIES.get(BATTERY_COOKIE)).first() or allowed.first()


def to_current_battery(view_name: str) -> View:
    """A view that only leads on to the named one."""

    @require_safe
    def index(request: HttpRequest) -> HttpResponse:
        battery = current_battery(request)
        return redirect(view_name, battery.slug) if battery else redirect("room:home")

    return index


def on_current_battery(view: View, title: Any, purpose: Any) -> View:
    """Shows `view` in place. With no battery at all, it says what the page is for."""

    @wraps(view)
    def bare(request: HttpRequest) -> HttpResponse:
        if battery := current_battery(request):
            return view(request, battery.slug)
        return render(request, "shifts/no_battery.html", {"title": title, "purpose": purpose})

    return bare
