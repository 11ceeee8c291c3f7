"""`{% load alarms %}`, for the banner that every page carries."""

from django import template
from django.utils.html import format_html

from dashboard.alarms.summary import Summary
from dashboard.room.marks import login_mark, release_mark

register = template.Library()


@register.simple_tag(takes_context=True)
def alarm_summary(context: template.Context) -> Summary:
    return Summary.for_user(context["request"].user)


@register.simple_tag(takes_context=True)
def page_marks(context: template.Context) -> str:
    login = login_mark(context["request"])
    return format_html('data-login="{}" data-release="{}"', login, release_mark())
