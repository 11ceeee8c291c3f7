"""Filters that every page may use: `{% load stoveops %}`."""

from typing import Any

from django import template
from django.utils.html import json_script
from django.utils.translation import gettext_lazy as _

from dashboard.navigation import Navigation
from dashboard.words import controller_label, plant_time
from stoveops.access.roles import roles_anywhere, roles_of
from stoveops.audit.log import spoken_summary
from stoveops.plant.models import Battery
from stoveops.speech import in_english, retold, spoken

PLOTLY_WORDS = (
    _("Zoom"),
    _("Pan"),
    _("Reset axes"),
    _("Download plot as a PNG"),
)

register = template.Library()
register.filter(controller_label)
register.filter(plant_time)
register.filter(retold)
register.filter(spoken)
register.filter(spoken_summary)


@register.simple_tag
def chart_words() -> str:
    """What plotly's tool bar says, by its English."""
    return json_script({in_english(words): words for words in PLOTLY_WORDS}, "chart-words")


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
