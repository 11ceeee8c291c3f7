"""Filters that every page may use: `{% load stoveops %}`."""

from datetime import datetime
from typing import Any

from django import template

from dashboard.room.navigation import Navigation
from dashboard.room.words import controller_label
from stoveops.access.roles import roles_anywhere, roles_of
from stoveops.plant.models import Battery
from stoveops.process.samples import from_ms
from stoveops.speech import spoken

register = template.Library()
register.filter(controller_label)
register.filter(spoken)


@register.simple_tag(takes_context=True)
def navigation(context: template.Context) -> Navigation:
    shown = context.get("battery")
    return Navigation(context["request"], shown if isinstance(shown, Battery) else None)


@register.filter
def roles(user: Any, battery: Battery | str | None = None) -> list[str]:
    """For showing or hiding a control. The view behind it still checks the role."""
    if not user:
        return []
    return sorted(roles_of(user, battery) if battery else roles_anywhere(user))


@register.filter
def plant_time(when: datetime | int | None, battery: Battery) -> str:
    """A time, or milliseconds since 1970, in the battery's zone."""
    if not when:
        return "—"
    moment = when if isinstance(when, datetime) else from_ms(when)
    return f"{moment.astimezone(battery.site.zone):%Y-%m-%d %H:%M:%S}"
