"""What is abnormal now, in words: about a battery's feed, and about one stove.

A screen says it at once. The alarms of `control.conditions` wait out their delays.
"""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from dashboard.room.gauges import Gauge
from dashboard.words import Notice, Tone, plant_time, signal_label
from stoveops.control.conditions import who_steers
from stoveops.control.desk import Desk, Finding
from stoveops.control.loop.orders import Mode
from stoveops.control.loop.outcome import Outcome
from stoveops.control.models import StoveControl
from stoveops.process.advice import Phrase
from stoveops.speech import spoken


def feed_notices(desk: Desk, link_problem: Phrase | str | None) -> Iterator[Notice]:
    battery = desk.battery
    if link_problem:
        yield Notice(Tone.ALARM, _("Link fault"), spoken(link_problem))
    if desk.is_live:
        if desk.loop.overloaded:
            effect = _("Every reading is stored, but advice passes over some. Tell an engineer.")
            yield Notice(Tone.WARNING, _("The server is overloaded"), effect)
        return
    if not battery.latest_ms:
        hint = _("They will appear here as soon as a link or the samples API delivers them.")
        yield Notice(Tone.WARNING, _("No live readings yet"), hint)
        return
    since = ""  # until the first tick, no values are shown
    if desk.loop.time_ms:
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
    if control.mode != Mode.OFF:
        yield from (_failover(control, outcome, said) for said in who_steers(finding))
    for signal, why in outcome.suspect.items():
        yield Notice(Tone.WARNING, _("%s suspect") % signal_label(signal), spoken(why))


def _failover(control: StoveControl, outcome: Outcome, said: Phrase) -> Notice:
    main = outcome.advice.get(control.main)
    why = spoken(main.reason) if main and not main.able else ""
    return Notice(Tone.WARNING if outcome.controller else Tone.ALARM, spoken(said), why)
