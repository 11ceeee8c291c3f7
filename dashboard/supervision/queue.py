"""One queue for all stoves. Each keeps a fixed place, so nothing moves under the pointer."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import get_language
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from dashboard.room.forms import decision_forms
from dashboard.room.frame import render_frame
from dashboard.room.panel import StovePanel
from dashboard.room.screen import Screen
from dashboard.supervision.poll import poll_of
from stoveops.access.roles import Role, batteries_for, roles_of
from stoveops.control.desk import Desk

# Each takes a socket, and browsers allow some 200. No works has as many furnaces as this.
BATTERIES_ON_A_PAGE = 20


@require_safe
@never_cache  # or Back would show old advice as if it were live
def queue(request: HttpRequest) -> HttpResponse:
    batteries = batteries_for(request.user).order_by("name", "pk")
    page = Paginator(batteries, BATTERIES_ON_A_PAGE).get_page(request.GET.get("page"))
    if not page:
        return render(request, "room/no_battery.html")
    sections, language = [], get_language() or "en"
    for battery in page:
        supervises = Role.SUPERVISOR in roles_of(request.user, battery)
        screen = Screen(battery.slug, language=language, supervises=supervises, view="queue")
        sections.append((screen, render_frame(screen, Desk.load(battery.pk)).html))
    context: dict[str, Any] = {"sections": sections, "page": page}
    if any(screen.supervises for screen, _ in sections):
        context |= decision_forms()
    return render(request, "supervision/queue.html", context)


def render_battery(screen: Screen, desk: Desk, context: dict[str, Any]) -> str:
    panels = [StovePanel(desk, name, context["link"]) for name in desk.controls]
    entries = [(panel, poll_of(panel)) for panel in panels]
    return render_to_string("supervision/battery.html", context | {"entries": entries})
