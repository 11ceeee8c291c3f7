"""One rendering of a screen: all that changes on it, as HTML and figures."""

from dataclasses import dataclass
from typing import Any

import msgspec
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.module_loading import import_string

from dashboard.pacing.heat import plan_notices
from dashboard.room import figures
from dashboard.room.blast import Blast, Curve, outlook
from dashboard.room.blow import blow_figure
from dashboard.room.conditions import feed_notices
from dashboard.room.figures import Json
from dashboard.room.opinions import network_of, opinions_of
from dashboard.room.panel import StovePanel
from dashboard.room.screen import PLAIN_VIEWS, Screen
from dashboard.room.timeline import Timeline
from dashboard.room.trend import load_trend, window_ms
from dashboard.words import MODES
from stoveops.audit.models import AuditEntry
from stoveops.control.commands import link_panel
from stoveops.control.desk import Desk
from stoveops.process.samples import from_ms, to_ms

MAX_SAMPLES_IN_FRAME = 300
EVENTS_SHOWN = 6
EVENTS_SEARCHED = 2_000  # the newest entries of the audit log, which has no index by stove


@dataclass
class Frame:
    battery_id: int
    ticked_ms: int  # 0 until the battery has had a live sample
    fresh_seconds: float
    html: str
    figures: dict[str, Json]  # by the id of each chart's element
    trend: Json  # what is new since the last frame

    def as_json(self) -> str:
        html = self.html.strip()  # a plain str, since msgspec takes no SafeString
        shown = {"html": html, "figures": self.figures, "trend": self.trend}
        return msgspec.json.encode(shown).decode()


def now_of(desk: Desk) -> int:
    """The screens' present: the last sample ticked, whose clock may be a simulator's."""
    return desk.loop.time_ms or to_ms(timezone.now())


def render_frame(screen: Screen, desk: Desk, last: Frame | None = None) -> Frame:
    battery, now_ms, link = desk.battery, now_of(desk), link_panel(desk.battery)
    with translation.override(screen.language):
        context = {
            "screen": screen,
            "battery": battery,
            "link": link,
            "live": desk.is_live,
            "clock": f"{from_ms(now_ms).astimezone(battery.site.zone):%Y-%m-%d %H:%M:%S %Z}",
            "notices": list(feed_notices(desk, link["problem"])),
        }
        if screen.view in PLAIN_VIEWS:
            html = import_string(PLAIN_VIEWS[screen.view])(screen, desk, context)
            return Frame(battery.pk, desk.loop.time_ms, battery.fresh_seconds, html, {}, {})
        html, charts = (_stove if screen.stove else _overview)(screen, desk, context)
    trend = load_trend(screen, battery, _joins_at(last, desk) or now_ms, now_ms)
    trend["window"] = window_ms(screen, battery.site)
    return Frame(battery.pk, desk.loop.time_ms, battery.fresh_seconds, html, charts, trend)


def _joins_at(last: Frame | None, desk: Desk) -> int | None:
    """Where the last frame's trend ended. None makes browsers fetch the whole trend instead."""
    if last is None:
        return None
    # A battery's first samples may reach back long before the last frame.
    since_ms = last.ticked_ms if desk.loop.time_ms else last.trend["until"]
    reach_ms = MAX_SAMPLES_IN_FRAME * desk.battery.site.battery.sample_seconds * 1000
    return since_ms if 0 <= now_of(desk) - since_ms <= reach_ms else None


def _overview(screen: Screen, desk: Desk, context: dict[str, Any]) -> tuple[str, dict[str, Json]]:
    site, curves = desk.battery.site, Curve.current(desk)
    panels = [StovePanel(desk, name, context["link"]) for name in desk.controls]
    blast = Blast(panels, curves)
    context |= {"panels": panels, "blast": blast, "timeline": Timeline(site, panels, now_of(desk))}
    context["plan_notices"] = plan_notices(desk)
    charts = {
        f"trend-{n}": figures.temperatures(site, name, small=True)
        for n, name in enumerate(desk.controls)
    }
    measured = blast.gauge.value if blast.gauge else None
    charts["blast"] = figures.blast(site, curves, measured, desk.loop.set_point)
    return render_to_string("room/live/overview.html", context), charts


def _stove(screen: Screen, desk: Desk, context: dict[str, Any]) -> tuple[str, dict[str, Json]]:
    site, name = desk.battery.site, screen.stove
    panel, curve = StovePanel(desk, name, context["link"]), Curve.current(desk).get(name)
    context |= {
        "panel": panel,
        "modes": MODES.items(),
        "curve": curve,
        "outlook": outlook(panel, curve),
        "opinions": opinions_of(panel),
        "network": network_of(panel),
        "events": _events(screen),
        "plan_notices": plan_notices(desk),
    }
    charts = {
        "temperatures": figures.temperatures(site, name),
        "comparison": figures.comparison(name),
        "firing": figures.firing(site, name),
        "blow": blow_figure(panel, curve),
    }
    return render_to_string("room/live/stove.html", context), charts


def _events(screen: Screen) -> list[AuditEntry]:
    newest = AuditEntry.objects.values_list("pk", flat=True).first() or 0
    recent = AuditEntry.objects.filter(pk__gt=newest - EVENTS_SEARCHED).defer("detail")
    return list(recent.filter(battery=screen.battery, stove=screen.stove)[:EVENTS_SHOWN])
