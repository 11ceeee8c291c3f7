"""`{% load alarms %}`, for the banner that every page carries."""

from django import template

from dashboard.alarms.summary import Summary

register = template.Library()


@register.simple_tag
def alarm_summary() -> Summary:
    return Summary()
