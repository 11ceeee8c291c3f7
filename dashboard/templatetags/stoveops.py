"""Filters that every page may use: `{% load stoveops %}`."""

from typing import Any

from django import template

from dashboard.navigation import Navigation
from dashboard.words import controller_label, plant_time, spoken_summary
from stoveops.access.roles import roles_anywhere, roles_of
from stoveops.plant.models import Battery
from stoveops.speech import spoken

register = template.Library()
register.filter(controller_label)
register.filter(plant_time)
register.filter(spoken)
register.filter(spoken_summary)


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
