"""The live message: all that a screen shows of a battery now. See docs/api.md."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec
from django.db import transaction
from django.utils import timezone

from stoveops.control import commands
from stoveops.control.broadcast import broadcast
from stoveops.control.desk import Desk, Finding
from stoveops.control.models import Decision, Recommendation, StoveControl
from stoveops.process.advice import Phrase
from stoveops.process.samples import from_ms
from stoveops.process.signals import Sample

Json = dict[str, Any]


def publish(desk: Desk, samples: Sequence[Sample] = (), *, skipped: bool = False) -> None:
    text = msgspec.json.encode(build_panel(desk, samples, skipped=skipped)).decode()
    transaction.on_commit(lambda: broadcast(desk.battery.slug, text))


def build_panel(desk: Desk, samples: Sequence[Sample] = (), *, skipped: bool = False) -> Json:
    """`samples` are those ticked since the last message. `skipped` says that some are left out."""
    battery, loop = desk.battery, desk.loop
    behind_seconds = (battery.latest_ms - loop.time_ms) / 1000
    return {
        "battery": battery.slug,
        "sequence": loop.sequence,
        "time": from_ms(loop.time_ms).astimezone(battery.site.zone) if loop.time_ms else None,
        "time_ms": loop.time_ms,
        "fresh_seconds": round(max(0.0, battery.fresh_seconds - behind_seconds), 1),
        "simulated": battery.simulated,
        "samples": samples,
        "skipped": skipped,
        "overloaded": loop.overloaded,
        "plan": _in_english(desk.plan),
        "link": _in_english(commands.link_panel(battery)),
        "stoves": {
            name: {
                **_settings(control),
                "finding": _finding(desk.findings.get(name)),
                "recommendation": _recommendation(control.recommendation),
                "decision": _decision(control.decision),
                "forecast": loop.forecasts.get(name),
            }
            for name, control in desk.controls.items()
        },
    }


def _settings(control: StoveControl) -> Json:
    return {
        "mode": control.mode,
        "main": control.main,
        "fallback": control.fallback or None,
        "note": control.note or None,
        "auto": control.auto_until
        and {
            "by": control.auto_by,
            "seconds_left": _seconds_left(control.auto_until),
            "envelope": control.envelope,
        },
    }


def _finding(finding: Finding | None) -> Json | None:
    if finding is None:
        return None
    outcome = finding.outcome
    return {
        "time_ms": finding.time_ms,
        "reading": finding.reading,
        "phase_since_ms": finding.phase_since_ms,
        "controller": outcome.controller,
        "failed_over": outcome.failed_over,
        "reason": str(outcome.reason),
        "proposal": outcome.proposal,
        "limited": outcome.limited and str(outcome.limited),
        "cutback": outcome.cutback,
        "shed": outcome.shed,
        "suspect": {signal: str(why) for signal, why in outcome.suspect.items()},
        "ratio": outcome.ratio,
        "ratio_is_soft": outcome.ratio_is_soft,
        "ratio_bounds": outcome.ratio_bounds,
        "advice": {
            name: {
                "target": advice.target,
                "able": advice.able,
                "reason": str(advice.reason),
                "detail": advice.detail,
            }
            for name, advice in outcome.advice.items()
        },
    }


def _recommendation(standing: Recommendation | None) -> Json | None:
    if standing is None:
        return None
    return {
        "id": standing.pk,
        "target": standing.valves,
        "controller": standing.controller,
        "reason": str(standing.why),
        "seconds_left": _seconds_left(standing.expires_at),
    }


def _decision(active: Decision | None) -> Json | None:
    if active is None:
        return None
    return {
        "id": active.pk,
        "kind": active.kind,
        "target": active.valves,
        "user": active.user,
        "by_hand": active.by_hand,
        "seconds_left": _seconds_left(active.expires_at),
    }


def _in_english(value: Any) -> Any:
    """Programs read this message, and get each Phrase in it as a sentence."""
    if isinstance(value, Phrase):
        return str(value)
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {key: _in_english(item) for key, item in value.items()}
    return value


def _seconds_left(deadline: datetime) -> float:
    """Durations, not times, so that a console with a wrong clock still counts down rightly."""
    return round(max(0.0, (deadline - timezone.now()).total_seconds()), 1)
