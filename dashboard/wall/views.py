"""What a wall display is shown. Its cookie opens these views and its socket, and nothing else."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import get_language
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from dashboard.alarms.summary import Summary
from dashboard.room.marks import RELEASE_HEADER, release_mark
from dashboard.room.screen import WALL, Screen
from dashboard.room.views import open_screen, screen_context, trend_response
from stoveops.control.desk import Desk
from stoveops.displays.keys import find_display, note_seen
from stoveops.displays.models import Display

COOKIE = "stoveops_wall"
COOKIE_LIFE = timedelta(days=400)  # the most that browsers allow; renewed while it is shown


def displayed(view: Callable[[HttpRequest, Display], HttpResponse]) -> Callable[..., HttpResponse]:
    @login_not_required
    @require_safe
    @never_cache
    @wraps(view)
    def admitted(request: HttpRequest) -> HttpResponse:
        secret = request.COOKIES.get(COOKIE, "")
        display = find_display(secret)
        if display is None or display.revoked_at:
            return redirect("wall:pair")
        response = view(request, display)
        return _with_cookie(response, secret) if note_seen(display) else response

    return admitted


@displayed
def wall(request: HttpRequest, display: Display) -> HttpResponse:
    context = screen_context(*_open(display), reverse("wall:trend"))
    context |= {"summary": _alarms_of(display), "release": release_mark()}
    return render(request, "wall/wall.html", context)


@gzip_page
@displayed
def trend(request: HttpRequest, display: Display) -> HttpResponse:
    return trend_response(*_open(display))


@displayed
def alarms(request: HttpRequest, display: Display) -> HttpResponse:
    now = render_to_string("alarms/now.html", {"summary": _alarms_of(display), "unlinked": True})
    return JsonResponse({"alarm-now": now}, headers={RELEASE_HEADER: release_mark()})


@login_not_required
@never_cache
@sensitive_post_parameters("link")
def pair(request: HttpRequest) -> HttpResponse:
    """A link has its secret after a "#", so no log sees it. The page posts it from there."""
    secret = request.POST.get("link", "").rpartition("#")[2].strip()
    display = find_display(secret or request.COOKIES.get(COOKIE, ""))
    if secret and display and not display.revoked_at:
        return _with_cookie(redirect("wall:wall"), secret)
    context = {"revoked": display and display.revoked_at, "unknown": secret and not display}
    return render(request, "wall/pair.html", context)


def _open(display: Display) -> tuple[Screen, Desk]:
    return open_screen("", battery=display.battery.slug, language=get_language(), view=WALL)


def _alarms_of(display: Display) -> Summary:
    return Summary(display.battery.alarms.all(), may_answer=lambda alarm: False)


def _with_cookie(response: HttpResponse, secret: str) -> HttpResponse:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(COOKIE, secret, COOKIE_LIFE, secure=secure, httponly=True, samesite="Lax")
    return response
