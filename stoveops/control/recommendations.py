"""Turn a proposal that changes every tick into one recommendation that stands to be read."""

from datetime import timedelta
from typing import Any

import msgspec
from django.utils import timezone

from stoveops.control.desk import Finding
from stoveops.control.models import Recommendation, StoveControl
from stoveops.plant.prepared import flush_at_commit
from stoveops.process.advice import Valves
from stoveops.process.signals import Phase, Reading

Status = Recommendation.Status

LIFETIME = timedelta(minutes=2)
TIME_TO_READ = timedelta(seconds=30)
WORTH_ASKING = 0.3  # % of travel: less is lost in a valve's backlash
WORTH_REPLACING = 1.0  # % of travel


def follow(control: StoveControl, finding: Finding, versions: dict[str, Any]) -> None:
    """Keep, end or make the standing recommendation of a stove in advisory."""
    if control.recommendation and (ending := _ending(control.recommendation, finding)):
        close(control, ending)
    outcome = finding.outcome
    quiet = control.quiet_until and control.quiet_until > timezone.now() and not outcome.cutback
    if control.recommendation or control.decision or quiet or not _worth_asking(finding):
        return
    flush_at_commit()  # or after a crash another move could get the id that a screen still offers
    control.recommendation = Recommendation.objects.create(
        stove=control.stove,
        gas_valve=_as_shown(outcome.proposal.gas),
        air_valve=_as_shown(outcome.proposal.air),
        controller=source_of(finding),
        reason=msgspec.to_builtins((outcome.cutback and outcome.limited) or outcome.reason),
        inputs=msgspec.to_builtins(finding.reading),
        versions=versions,
        time_ms=finding.time_ms,
        expires_at=timezone.now() + LIFETIME,
    )
    control.save(update_fields=["recommendation"])


def close(control: StoveControl, status: Status) -> None:
    if control.recommendation:
        control.recommendation.status = status
        control.recommendation.save(update_fields=["status"])
        control.recommendation = None
        control.save(update_fields=["recommendation"])


def source_of(finding: Finding) -> str:
    return "guard" if finding.outcome.cutback else finding.outcome.controller or ""


def distance(target: Valves, reading: Reading) -> float:
    """The longer way that either valve has to go, in % of travel. Unknown counts as far."""
    return _apart(target, Valves(reading.gas_valve, reading.air_valve))


def _apart(target: Valves, other: Valves) -> float:
    pairs = [(target.gas, other.gas), (target.air, other.air)]
    return max((100 if b is None else abs(a - b) for a, b in pairs if a is not None), default=0)


def _worth_asking(finding: Finding) -> bool:
    return distance(finding.outcome.proposal, finding.reading) >= WORTH_ASKING


def _ending(standing: Recommendation, finding: Finding) -> Status | None:
    now = timezone.now()
    if now >= standing.expires_at:
        return Status.EXPIRED
    # Advice from a controller that has lost its inputs, or its place, must not wait to be read.
    if finding.reading.phase is not Phase.ON_GAS or standing.controller != source_of(finding):
        return Status.WITHDRAWN
    if now - standing.created_at < TIME_TO_READ:
        return None
    if not _worth_asking(finding):
        moved_on = distance(standing.valves, finding.reading)
        return Status.WITHDRAWN if not WORTH_ASKING <= moved_on < WORTH_REPLACING else None
    outdated = _apart(finding.outcome.proposal, standing.valves) >= WORTH_REPLACING
    return Status.REPLACED if outdated else None


def _as_shown(position: float | None) -> float | None:
    """An approval is for the value that the supervisor saw, so keep no digit that is not shown."""
    return None if position is None else round(position, 1)
