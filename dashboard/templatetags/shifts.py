"""How logs and reports write times and shares: `{% load shifts %}`."""

from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.translation import gettext as _

from dashboard.words import NO_VALUE, plant_time
from stoveops.plant.models import Battery
from stoveops.process.samples import from_ms

AROUND_MS = 600_000

register = template.Library()


@register.filter
def clock(time_ms: int, battery: Battery) -> str:
    return plant_time(time_ms, battery, "%H:%M")


@register.filter
def day_and_clock(time_ms: int, battery: Battery) -> str:
    return plant_time(time_ms, battery, "%Y-%m-%d %H:%M")


@register.filter
def percent(share: float | None) -> str:
    return NO_VALUE if share is None else f"{100 * share:.1f} %"


@register.filter
def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 90:
        return _("%(seconds)d s") % {"seconds": round(seconds)}
    if minutes < 60:
        return _("%(minutes)d min") % {"minutes": minutes}
    return _("%(hours)d h %(minutes)02d min") % {"hours": minutes // 60, "minutes": minutes % 60}


@register.simple_tag
def trend_url(battery: Battery, start_ms: int, seconds: float, stove: str, *signals: str) -> str:
    """Of something that happened, with some minutes either side. No stove is all of them."""
    ends = (start_ms - AROUND_MS, start_ms + round(1000 * seconds) + AROUND_MS)
    start, end = (from_ms(time_ms).isoformat() for time_ms in ends)
    stove = stove if stove in battery.site.battery.stoves else ""
    query = urlencode({"start": start, "end": end, "stove": stove, "signal": signals}, doseq=True)
    return f"{reverse('trends:battery', args=[battery.slug])}?{query}"
