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

Range = tuple[float, float]

MAX_AUTO_MINUTES = 24 * 60
CONTROLLERS_CHANGED = say("Its controllers were changed.")
_UNSOUND_ENVELOPE = {
    "gas": gettext_lazy("The gas envelope must run upward, within %(lowest)g to %(highest)g%%."),
    "air": gettext_lazy("The air envelope must run upward, within %(lowest)g to %(highest)g%%."),
}


def set_mode(stove: Stove, mode: Mode, user: Any) -> None:
    """To off, shadow or advisory. Auto needs more: see `start_auto`."""
    require_role(user, Role.SUPERVISOR)
    if mode is Mode.AUTO:
        raise InputError(_("Auto needs an envelope and a duration."))
    with changing(stove.battery) as desk:
        if desk.controls[stove.name].mode != mode:
            switch(desk.controls[stove.name], mode, user, f"Set the mode to {mode}.")


def start_auto(
    stove: Stove, user: Any, minutes: float, gas: Range, air: Range | None = None
) -> None:
    """Without an air envelope, the air valve may use the site's whole range."""
    require_role(user, Role.SUPERVISOR)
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
            raise Refused(blocker)
        control = desk.controls[stove.name]
        ranges = ", ".join(
            f"{valve} {low:g} to {high:g}%" for valve, (low, high) in envelope.items()
        )
        switch(control, Mode.AUTO, user, f"Set the mode to auto for {minutes:g} min: {ranges}.")
        control.auto_until = timezone.now() + timedelta(minutes=minutes)
        control.auto_by, control.envelope = str(user), envelope
        control.save()


def leave_auto(stove: Stove, user: Any) -> None:
    """Open to every role, and never refused."""
    require_role(user, *Role)
    with changing(stove.battery) as desk:
        if desk.controls[stove.name].mode == Mode.AUTO:
            switch(desk.controls[stove.name], Mode.ADVISORY, user, "Left auto.")


def shed(battery: Battery, why: Phrase | str, stoves: Collection[str] | None = None) -> None:
    """End auto and approved moves, on all stoves unless some are named. Only a person re-arms."""
    with changing(battery) as desk:
        for name, control in desk.controls.items():
            if stoves is None or name in stoves:
                shed_stove(control, why)


def shed_stove(control: StoveControl, why: Phrase | str) -> None:
    if control.mode == Mode.AUTO:
        switch(control, Mode.ADVISORY, SYSTEM, f"Left auto. {why}", why)
    elif control.decision and not control.decision.by_hand:
        decisions.close(control, Decision.Status.CANCELLED, why)


def choose_controllers(stove: Stove, main: str, fallback: str, user: Any) -> None:
    """An empty `fallback` is the best commissioned controller that needs no flow meter."""
    require_role(user, Role.ENGINEER)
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
        control.main, control.fallback = main, fallback
        control.save()
        summary = f"Chose {main}, falling back to {fallback or 'the best commissioned controller'}."
        record(user, "controller", summary, battery=desk.battery.slug, stove=stove.name)
        # The supervisor's approval was for the controllers that were in charge then.
        if control.mode == Mode.AUTO:
            shed_stove(control, CONTROLLERS_CHANGED)


def switch(
    control: StoveControl, mode: Mode, user: Any, summary: str, why: Phrase | str | None = None
) -> None:
    """Nothing asked for or authorised in one mode carries over into the next."""
    recommendations.close(control, Recommendation.Status.WITHDRAWN)
    decisions.close(control, Decision.Status.CANCELLED, "the mode changed")
    commands.cancel_pending(control.stove, "The mode changed.")
    control.mode, control.shed_reason = mode, why
    control.auto_until, control.auto_by, control.envelope = None, "", {}
    control.quiet_until = None
    control.save()
    record(user, "mode", summary, battery=control.stove.battery.slug, stove=control.stove.name)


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
