"""What a tick's outcome leads to in each mode: a command, a recommendation, or nothing."""

from typing import Any

import msgspec
from django.utils import timezone

from stoveops.control import commands, decisions, recommendations
from stoveops.control.desk import Finding
from stoveops.control.loop.orders import Mode
from stoveops.control.models import Decision, Recommendation, StoveControl
from stoveops.control.modes import shed_stove
from stoveops.process.advice import say


def act_on(control: StoveControl, finding: Finding | None, versions: dict[str, Any]) -> None:
    """`finding` is None when the stove has no fresh reading, and then nothing may move."""
    if control.auto_until and timezone.now() >= control.auto_until:
        shed_stove(control, say("The approved time is over."))
    elif finding is None:
        recommendations.close(control, Recommendation.Status.WITHDRAWN)
        if control.decision and timezone.now() >= control.decision.expires_at:
            decisions.close(control, Decision.Status.EXPIRED, "the readings are stale")
    elif control.mode == Mode.AUTO:
        _steer(control, finding, versions)
    elif control.mode == Mode.ADVISORY:
        decisions.follow(control, finding)
        _carry_out(control, finding)
        recommendations.follow(control, finding, versions)


def _steer(control: StoveControl, finding: Finding, versions: dict[str, Any]) -> None:
    outcome = finding.outcome
    if outcome.shed:
        why = outcome.limited or outcome.reason
        shed_stove(control, why)
        commands.release(control.stove, str(why))
    elif outcome.write and _may_write(control):
        grounds = {
            "authorised_by": control.auto_by,
            "reason": str((outcome.cutback and outcome.limited) or outcome.reason),
            "inputs": msgspec.to_builtins(finding.reading),
            "versions": versions,
        }
        commands.issue(control.stove, outcome.write, recommendations.source_of(finding), grounds)


def _carry_out(control: StoveControl, finding: Finding) -> None:
    decision = control.decision
    if decision and not decision.by_hand and finding.outcome.write and _may_write(control):
        source, grounds = (
            decision.recommendation.controller,
            decisions.grounds_of(decision, finding),
        )
        commands.issue(control.stove, finding.outcome.write, source, grounds, decision)


def _may_write(control: StoveControl) -> bool:
    if blocker := commands.write_blocker(control.stove):
        shed_stove(control, blocker)
    return blocker is None
