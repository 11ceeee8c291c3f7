"""Who may put a stove in which mode, under which controllers, and what ends `auto`."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from stoveops.access.roles import Role, require_role
from stoveops.audit.log import SYSTEM, record
from stoveops.control import commands, decisions, recommendations
from stoveops.control.changes import Refused, changing
from stoveops.control.equipment import equipment_of
from stoveops.control.loop.orders import Mode, Orders
from stoveops.control.models import Decision, Recommendation, StoveControl
from stoveops.plant.models import Battery, Stove
from stoveops.process.advice import HOLD, Phrase, say
from stoveops.process.errors import InputError
from stoveops.speech import spoken

Range = tuple[float, float]

MAX_AUTO_MINUTES = 24 * 60
LEFT_AUTO = say("Left auto.")
MODE_CHANGED = say("The mode changed.")
CONTROLLERS_CHANGED = say("Its controllers were changed.")
_SET_TO = {
    Mode.OFF: say("Set the mode to off."),
    Mode.SHADOW: say("Set the mode to shadow."),
    Mode.ADVISORY: say("Set the mode to advisory."),
}
_UNSOUND_ENVELOPE = {
    "gas": gettext_lazy("The gas envelope must run upward, within %(lowest)g to %(highest)g%%."),
    "air": gettext_lazy("The air envelope must run upward, within %(lowest)g to %(highest)g%%."),
}


def set_mode(stove: Stove, mode: Mode, user: Any) -> None:
    """To off, shadow or advisory. Auto needs more: see `start_auto`."""
    require_role(user, Role.SUPERVISOR, battery=stove.battery)
    if mode is Mode.AUTO:
        raise InputError(_("Auto needs an envelope and a duration."))
    with changing(stove.battery) as desk:
        if desk.controls[stove.name].mode != mode:
            switch(desk.controls[stove.name], mode, user, _SET_TO[mode])


def start_auto(
    stove: Stove, user: Any, minutes: float, gas: Range, air: Range | None = None
) -> None:
    """Without an air envelope, the air valve may use the site's whole range."""
    require_role(user, Role.SUPERVISOR, battery=stove.battery)
    limits = stove.battery.site.limits
    envelope = {"gas": gas, "air": air or limits.air_valve}
    if not 1 <= minutes <= MAX_AUTO_MINUTES:
        raise InputError(_("Auto lasts from 1 to %(most)d minutes.") % {"most": MAX_AUTO_MINUTES})
    for valve, (lowest, highest) in (("gas", limits.gas_valve), ("air", limits.air_valve)):
        if not lowest <= envelope[valve][0] < envelope[valve][1] <= highest:
            raise InputError(_UNSOUND_ENVELOPE[valve] % {"lowest": lowest, "highest": highest})
    with changing(stove.battery) as desk:
        if desk.live_finding(stove.name) is None:
            raise Refused(_("The readings are stale, so no move is allowed."))
        if blocker := commands.write_blocker(desk.controls[stove.name].stove):
            raise Refused(spoken(blocker))
        control = desk.controls[stove.name]
        switch(control, Mode.AUTO, user, _auto_summary(minutes, envelope))
        control.auto_until = timezone.now() + timedelta(minutes=minutes)
        control.auto_by, control.envelope = str(user), envelope
        control.save()


def _auto_summary(minutes: float, envelope: dict[str, Range]) -> Phrase:
    return say(
        "Set the mode to auto for {minutes:g} min: gas {gas_low:g} to {gas_high:g}%, "
        "air {air_low:g} to {air_high:g}%.",
        minutes=minutes,
        gas_low=envelope["gas"][0],
        gas_high=envelope["gas"][1],
        air_low=envelope["air"][0],
        air_high=envelope["air"][1],
    )


def leave_auto(stove: Stove, user: Any) -> None:
    """Open to every role, and never refused."""
    require_role(user, *Role, battery=stove.battery)
    with changing(stove.battery) as desk:
        if desk.controls[stove.name].mode == Mode.AUTO:
            switch(desk.controls[stove.name], Mode.ADVISORY, user, LEFT_AUTO)


def shed(battery: Battery, why: Phrase | str, stoves: Collection[str] | None = None) -> None:
    """End auto and approved moves, on all stoves unless some are named. Only a person re-arms."""
    with changing(battery) as desk:
        for name, control in desk.controls.items():
            if stoves is None or name in stoves:
                shed_stove(control, why)


def shed_stove(control: StoveControl, why: Phrase | str) -> None:
    why = say("{why}", why=why) if isinstance(why, str) else why
    if control.mode == Mode.AUTO:
        switch(control, Mode.ADVISORY, SYSTEM, LEFT_AUTO, why)
    elif control.decision and not control.decision.by_hand:
        decisions.close(control, Decision.Status.CANCELLED, why)


def choose_controllers(stove: Stove, main: str, fallback: str, user: Any) -> None:
    """An empty `fallback` is the best commissioned controller that needs no flow meter."""
    require_role(user, Role.ENGINEER, battery=stove.battery)
    with changing(stove.battery) as desk:
        for name in [main, fallback] if fallback else [main]:
            equipment_of(desk.battery).require(name)
        control = desk.controls[stove.name]
        if (control.main, control.fallback) == (main, fallback):
            return
        if control.before_trial and main != control.main:
            raise Refused(
                _("A trial sets the main controller of %(stove)s, until a supervisor stops it.")
                % {"stove": stove.name}
            )
        before = {"main": control.main, "fallback": control.fallback}
        after = {"main": main, "fallback": fallback}
        control.main, control.fallback = main, fallback
        control.save()
        summary = (
            say("Chose {main}, falling back to {fallback}.", **after)
            if fallback
            else say("Chose {main}, falling back to the best commissioned controller.", main=main)
        )
        audit(control, user, "controller", [summary], before=before, after=after)
        # The supervisor's approval was for the controllers that were in charge then.
        if control.mode == Mode.AUTO:
            shed_stove(control, CONTROLLERS_CHANGED)


def switch(
    control: StoveControl, mode: Mode, user: Any, summary: Phrase, why: Phrase | None = None
) -> None:
    """Nothing asked for or authorised in one mode carries over into the next."""
    recommendations.close(control, Recommendation.Status.WITHDRAWN)
    decisions.close(control, Decision.Status.CANCELLED, MODE_CHANGED)
    commands.cancel_pending(control.stove, MODE_CHANGED)
    before, control.mode, control.shed_reason = control.mode, mode, why
    control.auto_until, control.auto_by, control.envelope = None, "", {}
    control.quiet_until = None
    control.save()
    sentences = [summary, why] if why else [summary]
    audit(control, user, "mode", sentences, before=before, after=mode)


def audit(
    control: StoveControl, user: Any, action: str, summary: list[Phrase], **detail: Any
) -> None:
    stove = control.stove
    if stove.battery.simulated:  # whose clock may run faster than the audit log's
        detail["time_ms"] = stove.battery.latest_ms
    record(user, action, summary, battery=stove.battery.slug, stove=stove.name, **detail)


def orders_of(control: StoveControl) -> Orders:
    decision = control.decision
    steering = decision and not decision.by_hand and decision.expires_at > timezone.now()
    gas, air = (control.envelope.get(valve) for valve in ("gas", "air"))
    return Orders(
        mode=Mode(control.mode),
        main=control.main,
        fallback=control.fallback or None,
        gas_envelope=gas and (gas[0], gas[1]),
        air_envelope=air and (air[0], air[1]),
        approved=decision.valves if decision and steering else HOLD,
    )
