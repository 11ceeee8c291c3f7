"""A supervisor's answer to a recommendation, and the target that it authorises."""

from datetime import timedelta
from typing import Any

import msgspec
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from stoveops.access.roles import Role, require_role
from stoveops.audit.log import SYSTEM, record
from stoveops.control import commands, recommendations
from stoveops.control.changes import Refused, changing
from stoveops.control.desk import Desk, Finding
from stoveops.control.equipment import equipment_of
from stoveops.control.loop.approval import vet
from stoveops.control.loop.state import decode
from stoveops.control.models import Decision, Recommendation, StoveControl
from stoveops.process.advice import HOLD, Phrase, Valves, say
from stoveops.process.errors import InputError
from stoveops.process.signals import Phase
from stoveops.speech import spoken

Kind = Decision.Kind
Status = Decision.Status

LIFETIME = timedelta(minutes=2)
LIFETIME_BY_HAND = timedelta(minutes=5)
QUIET_AFTER_REJECTION = timedelta(minutes=1)
NEAR_ENOUGH_BY_HAND = 0.25  # % of travel
MAX_REASON_CHARACTERS = 500
APPROVAL_ENDED = say("The approval ended before this step was written.")

_ANSWERED = {
    Kind.APPROVE: Recommendation.Status.APPROVED,
    Kind.OVERRIDE: Recommendation.Status.OVERRIDDEN,
    Kind.REJECT: Recommendation.Status.REJECTED,
}
_ANSWERS = {
    Kind.APPROVE: say("Approved: the advice of {controller}."),
    Kind.OVERRIDE: say("Overridden: the advice of {controller}."),
    Kind.REJECT: say("Rejected: the advice of {controller}."),
}
_ENDED = {
    Status.DONE: say("The move is done."),
    Status.EXPIRED: say("The move has expired."),
    Status.CANCELLED: say("The move was cancelled."),
}
_GONE: dict[str, Any] = {
    "approved": gettext_lazy("That recommendation no longer stands: it was approved."),
    "overridden": gettext_lazy("That recommendation no longer stands: it was overridden."),
    "rejected": gettext_lazy("That recommendation no longer stands: it was rejected."),
    "replaced": gettext_lazy("That recommendation no longer stands: it was replaced."),
    "withdrawn": gettext_lazy("That recommendation no longer stands: it was withdrawn."),
    "expired": gettext_lazy("That recommendation no longer stands: it has expired."),
}


def approve(recommendation: Recommendation, user: Any) -> Decision:
    return _decide(recommendation, user, Kind.APPROVE, recommendation.valves, "")


def override(recommendation: Recommendation, user: Any, target: Valves, reason: str) -> Decision:
    return _decide(recommendation, user, Kind.OVERRIDE, target, reason.strip())


def reject(recommendation: Recommendation, user: Any, reason: str = "") -> Decision:
    return _decide(recommendation, user, Kind.REJECT, HOLD, reason.strip())


def follow(control: StoveControl, finding: Finding) -> None:
    """End the stove's active decision when its target is reached, lapses or loses its sense."""
    decision, outcome = control.decision, finding.outcome
    if decision is None:
        return
    if finding.reading.phase is not Phase.ON_GAS:
        close(control, Status.CANCELLED, say("The stove is no longer on gas."))
    elif outcome.cutback and decision.recommendation.controller != "guard":
        close(control, Status.CANCELLED, say("The guard wants firing cut back."))
    elif recommendations.distance(decision.valves, finding.reading) <= NEAR_ENOUGH_BY_HAND:
        close(control, Status.DONE)
    elif outcome.arrived and not decision.by_hand:
        close(control, Status.DONE, outcome.limited)
    elif timezone.now() >= decision.expires_at:
        close(control, Status.EXPIRED, say("The valve did not get there in time."))


def close(control: StoveControl, status: Status, why: Phrase | str | None = None) -> None:
    if (decision := control.decision) is None:
        return
    decision.status = status
    decision.save(update_fields=["status"])
    control.decision = None
    control.save(update_fields=["decision"])
    if status is not Status.DONE:
        commands.cancel_pending(control.stove, APPROVAL_ENDED)
    summary = [_ENDED[status], *decision.sentences]
    if why:
        summary.append(say("{why}", why=why) if isinstance(why, str) else why)
    where = {"battery": control.stove.battery.slug, "stove": control.stove.name}
    record(SYSTEM, "move", summary, **where, decision=decision.pk)


def grounds_of(decision: Decision, finding: Finding) -> dict[str, Any]:
    """What a command keeps of why it was sent."""
    return {
        "authorised_by": decision.user,
        "reason": decision.reason or str(decision.recommendation.why),
        "inputs": msgspec.to_builtins(finding.reading),
        "versions": decision.recommendation.versions,
    }


def _decide(asked: Recommendation, user: Any, kind: Kind, target: Valves, reason: str) -> Decision:
    require_role(user, Role.SUPERVISOR, battery=asked.stove.battery)
    _check_form(kind, target, reason)
    with changing(asked.stove.battery) as desk:
        control = _still_standing(desk, asked)
        by_hand = not commands.writes_enabled(desk.battery)
        decision = Decision.objects.create(
            recommendation=asked,
            stove=control.stove,
            kind=kind,
            status=Status.DONE if kind is Kind.REJECT else Status.ACTIVE,
            user=str(user),
            reason=reason,
            gas_valve=target.gas,
            air_valve=target.air,
            by_hand=by_hand,
            time_ms=desk.loop.time_ms,
            expires_at=timezone.now() + (LIFETIME_BY_HAND if by_hand else LIFETIME),
        )
        recommendations.close(control, _ANSWERED[kind])
        if kind is Kind.REJECT:
            control.quiet_until = timezone.now() + QUIET_AFTER_REJECTION
        else:
            _start_moving(desk, control, decision)
        control.save()
        _audit(decision)
    return decision


def _check_form(kind: Kind, target: Valves, reason: str) -> None:
    if len(reason) > MAX_REASON_CHARACTERS or "\0" in reason:
        raise InputError(
            _("A reason is text of at most %(most)d characters.") % {"most": MAX_REASON_CHARACTERS}
        )
    if kind is not Kind.OVERRIDE:
        return
    if not reason:
        raise InputError(_("An override needs a reason."))
    if not target or not all(at is None or 0 <= at <= 100 for at in (target.gas, target.air)):
        raise InputError(_("An override needs a valve position from 0 to 100."))


def _still_standing(desk: Desk, asked: Recommendation) -> StoveControl:
    control = desk.controls.get(asked.stove.name)
    if control is None or control.recommendation_id != asked.pk:
        asked.refresh_from_db(fields=["status"])
        raise Refused(str(_GONE.get(asked.status) or _("That recommendation no longer stands.")))
    if timezone.now() >= asked.expires_at:
        raise Refused(_("That recommendation has expired."))
    return control


def _start_moving(desk: Desk, control: StoveControl, decision: Decision) -> None:
    """Check the target, and send its first step now rather than at the next tick."""
    stove = control.stove
    finding = desk.live_finding(stove.name)
    if finding is None:
        raise Refused(_("The readings are stale, so no move is allowed."))
    setup = equipment_of(desk.battery).setup
    state = decode(setup, bytes(desk.loop.state))
    now, overriding = desk.loop.time_ms / 1000, decision.kind == Kind.OVERRIDE
    first_step = vet(setup, state, stove.name, decision.valves, now, override=overriding)
    if isinstance(first_step, Phrase):
        raise Refused(spoken(first_step))
    control.decision = decision
    if not decision.by_hand:
        if blocker := commands.write_blocker(stove):
            raise Refused(spoken(blocker))
        if first_step:
            source = decision.recommendation.controller
            commands.issue(stove, first_step, source, grounds_of(decision, finding), decision)


def _audit(decision: Decision) -> None:
    asked = decision.recommendation
    summary = [say(_ANSWERS[Kind(decision.kind)].template, controller=asked.controller)]
    summary += asked.sentences
    if decision.kind == Kind.OVERRIDE:
        summary += [say("Instead:"), *decision.sentences]
    if decision.reason:
        summary.append(say("Reason: {reason}", reason=decision.reason))
    record(
        decision.user,
        decision.kind,
        summary,
        battery=decision.stove.battery.slug,
        stove=decision.stove.name,
        decision=decision.pk,
        advice=str(asked.why),
        inputs=asked.inputs,
        versions=asked.versions,
    )
