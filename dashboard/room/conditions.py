"""What is abnormal now, in words: about a battery's feed, and about one stove."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from dashboard.room.gauges import Gauge
from dashboard.room.words import Notice, Tone, controller_label, signal_label, spoken
from dashboard.templatetags.stoveops import plant_time
from stoveops.control.desk import Desk, Finding
from stoveops.control.loop.orders import Mode
from stoveops.control.models import StoveControl


def is_live(desk: Desk) -> bool:
    return any(desk.live_finding(stove) for stove in desk.controls)


def feed_notices(desk: Desk, link_problem: str | None) -> Iterator[Notice]:
    battery = desk.battery
    if link_problem:
        yield Notice(Tone.ALARM, _("Link fault"), link_problem)
    if is_live(desk):
        return
    if not battery.latest_ms:
        hint = _("They will appear here as soon as a link or the samples API delivers them.")
        yield Notice(Tone.WARNING, _("No live readings yet"), hint)
        return
    since = _("The values shown are stale, from %s.") % plant_time(desk.loop.time_ms, battery)
    if battery.fresh_seconds:
        cause = _("Readings arrive, but no worker is handling them.")
        yield Notice(Tone.ALARM, _("Control loop stalled"), f"{cause} {since}")
    else:
        yield Notice(Tone.ALARM, _("No fresh readings"), since)


def stove_notices(
    control: StoveControl, finding: Finding, gauges: dict[str, Gauge]
) -> Iterator[Notice]:
    outcome = finding.outcome
    limited = spoken(outcome.limited) if outcome.limited else ""
    for gauge in gauges.values():
        if gauge.tone is Tone.ALARM or (gauge.flag and gauge.trusted):
            yield Notice(gauge.tone, f"{gauge.label}: {gauge.flag}")
    if outcome.shed:
        yield Notice(Tone.ALARM, _("The guard cannot hold the limit"), limited)
    elif outcome.cutback:
        yield Notice(Tone.WARNING, _("Cutback"), limited)
    if outcome.failed_over and outcome.advice and control.mode != Mode.OFF:
        yield _failover(control, finding)
    for signal, why in outcome.suspect.items():
        yield Notice(Tone.WARNING, _("%s suspect") % signal_label(signal), spoken(why))


def _failover(control: StoveControl, finding: Finding) -> Notice:
    outcome = finding.outcome
    main = outcome.advice.get(control.main)
    why = spoken(main.reason) if main and not main.able else ""
    if outcome.controller is None:
        return Notice(Tone.ALARM, _("No controller in charge, valves held"), why)
    names = {"new": controller_label(outcome.controller), "main": controller_label(control.main)}
    return Notice(Tone.WARNING, _("Failover: %(new)s has taken over from %(main)s") % names, why)
