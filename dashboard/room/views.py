"""The overview and the stove page, and the trend that their charts start from."""

from typing import Any

import msgspec
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import get_language
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from dashboard.current_battery import current_battery
from dashboard.room.forms import AutoForm, decision_forms
from dashboard.room.frame import now_of, render_frame
from dashboard.room.screen import WINDOW_MINUTES, Screen
from dashboard.room.trend import MAX_ROWS, load_trend, window_ms
from stoveops.access.roles import Role, roles_of
from stoveops.control.desk import Desk

STOVE_PAGE_MINUTES = 60


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if battery := current_battery(request):
        return overview(request, battery.slug)
    return render(request, "room/no_battery.html")


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    return _page(request, "room/overview.html", "", battery=slug)


@require_safe
def stove(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    query = f"minutes={STOVE_PAGE_MINUTES}&{request.GET.urlencode()}"
    return _page(request, "room/stove.html", query, battery=slug, stove=name)


@require_safe
@never_cache
@gzip_page
def trend(request: HttpRequest, slug: str) -> HttpResponse:
    return trend_response(*open_screen(request.GET.urlencode(), battery=slug))


def trend_response(screen: Screen, desk: Desk) -> HttpResponse:
    now_ms = now_of(desk)
    since_ms = now_ms - window_ms(screen, desk.battery.site)
    body = msgspec.json.encode(load_trend(screen, desk.battery, since_ms, now_ms))
    return HttpResponse(body, content_type="application/json")


@never_cache  # or Back would show old values as if they were live
def _page(request: HttpRequest, template: str, query: str, **known: str) -> HttpResponse:
    supervises = Role.SUPERVISOR in roles_of(request.user, known["battery"])
    screen, desk = open_screen(
        query, language=get_language(), supervises=supervises, view="", **known
    )
    trend_url = f"{reverse('room:trend', args=[screen.battery])}?{screen.query}"
    context = screen_context(screen, desk, trend_url)
    if supervises:
        context |= decision_forms()
    if supervises and screen.stove:
        context["auto_form"] = AutoForm.for_site(desk.battery.site)
    return render(request, template, context)


def screen_context(screen: Screen, desk: Desk, trend_url: str) -> dict[str, Any]:
    """For room/screen.html."""
    site, frame = desk.battery.site, render_frame(screen, desk)
    return {
        "screen": screen,
        "battery": desk.battery,
        "windows": WINDOW_MINUTES,
        "html": frame.html,
        "socket": screen.socket,
        "start": {
            "trendUrl": trend_url,
            "zone": site.battery.time_zone,
            "limits": {
                "rows": MAX_ROWS,
                "staleMs": site.stale_seconds * 1000,
                "gapMs": site.gap_seconds * 1000,
            },
            "frame": msgspec.json.decode(frame.as_json()) | {"html": None},
        },
    }


def open_screen(query: str, **known: object) -> tuple[Screen, Desk]:
    screen = Screen.parse(query, **known)
    if not (screen and (battery := screen.find_battery())):
        raise Http404
    return screen, Desk.load(battery.pk)
