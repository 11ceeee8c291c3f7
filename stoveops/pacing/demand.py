"""A supervisor changes what is asked of a battery, having been told whether it can be met."""

from collections.abc import Iterator
from typing import Any

import msgspec
from django.utils.translation import gettext as _

from stoveops.access.roles import Role, require_role
from stoveops.audit.log import record
from stoveops.control.changes import Refused, changing
from stoveops.control.desk import Desk
from stoveops.control.equipment import equipment_of
from stoveops.control.loop.pacing import what_if
from stoveops.control.loop.state import decode
from stoveops.control.wishes import Wishes
from stoveops.pacing.models import DemandChange
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase, say
from stoveops.process.errors import InputError
from stoveops.process.pacing import Verdict
from stoveops.process.periods import HOUR_MS
from stoveops.process.samples import from_ms
from stoveops.process.site import Site

# Wide enough for a blow-in or a chilled hearth, and narrow enough to catch a dropped digit.
DEEPEST_CUT = 400.0  # °C under the site file's set point
# Nm³/h. Less lights no burner, and was probably typed in thousands.
ALLOWANCE_RANGE = (1_000.0, 2_000_000.0)
LONGEST_ALLOWANCE_HOURS = 168


def set_point_range(site: Site) -> tuple[float, float]:
    """No stove gives blast that is hotter than its dome."""
    usual = site.battery.blast_set_point or site.limits.dome_target
    return max(usual - DEEPEST_CUT, usual / 2), max(usual, site.limits.dome_target)


def require_unchanged(battery: Battery, seen: int) -> None:
    """`seen` is the id of the newest change that the supervisor saw, or 0 if there was none."""
    if (battery.demand_changes.values_list("pk", flat=True).last() or 0) != seen:
        raise Refused(_("Somebody has changed the demand meanwhile. Check it, and try again."))


def foresee(desk: Desk, wishes: Wishes) -> Verdict | Phrase:
    """Whether and when these wishes could be met, or why that is not known."""
    if not desk.is_live:
        return say("There are no live readings to judge by.")
    if desk.plan.unavailable:
        return desk.plan.unavailable
    if desk.plan.verdict is None:
        return say("The battery has not been followed for long enough yet.")
    setup = equipment_of(desk.battery).setup
    demand = wishes.demand_at(desk.battery.site, desk.battery.now_ms)
    return what_if(setup, decode(setup, bytes(desk.loop.state)), demand)


def order(battery: Battery, user: Any, wishes: Wishes, seen: int, reason: str = "") -> None:
    """It need not be one that can be met: gas runs short whether the blast can spare it or not."""
    require_role(user, Role.SUPERVISOR, battery=battery)
    with changing(battery) as desk:
        battery, before = desk.battery, desk.loop.wishes
        require_unchanged(battery, seen)
        summary, now_ms = describe(battery, before, wishes), battery.now_ms
        if reason:
            summary.append(say("Reason: {reason}", reason=reason))
        desk.loop.asked = msgspec.to_builtins(wishes)
        desk.loop.save(update_fields=["asked"])
        DemandChange.objects.create(
            battery=battery,
            time_ms=now_ms,
            asked=desk.loop.asked,
            user=str(user),
            summary=msgspec.to_builtins(summary),
        )
        if wishes.set_point != before.set_point:
            battery.set_point_changes.create(time_ms=now_ms, set_point=wishes.set_point)
        detail: dict[str, Any] = {"before": before, "after": wishes, "time_ms": now_ms}
        record(user, "demand", summary, battery=battery.slug, **detail)


def describe(battery: Battery, before: Wishes, after: Wishes) -> list[Phrase]:
    """A sentence for each thing that changes, once it has been checked."""
    site = battery.site
    if site.battery.blast_set_point is None:
        raise InputError(_("The site file has no blast_set_point, so this battery is not paced."))
    changes = [
        *_set_point_change(site, before, after),
        *_allowance_change(site, before, after, battery.now_ms),
        *_service_changes(site, before, after),
    ]
    if after.pacing != before.pacing:
        changes.append(say("Pacing is on.") if after.pacing else say("Pacing is off."))
    if not changes:
        raise InputError(_("That is in force already."))
    return changes


def _set_point_change(site: Site, before: Wishes, after: Wishes) -> Iterator[Phrase]:
    if after.set_point == before.set_point:
        return
    lowest, highest = set_point_range(site)
    if after.set_point is not None and not lowest <= after.set_point <= highest:
        raise InputError(
            _("The set point must be from %(lowest)g to %(highest)g °C.")
            % {"lowest": lowest, "highest": highest}
        )
    old, new = (w.set_point or site.battery.blast_set_point or 0 for w in (before, after))
    yield say("The set point goes from {old:g} to {new:g} °C.", old=old, new=new)


def _allowance_change(site: Site, before: Wishes, after: Wishes, now_ms: int) -> Iterator[Phrase]:
    flow, until_ms = after.gas_allowance, after.allowance_until_ms or 0
    if (flow, until_ms) == (before.gas_allowance, before.allowance_until_ms or 0):
        return
    if flow is None:
        yield say("The gas allowance is lifted.")
        return
    if not ALLOWANCE_RANGE[0] <= flow <= ALLOWANCE_RANGE[1]:
        raise InputError(
            _("A gas allowance must be from %(lowest).0f to %(highest).0f Nm³/h.")
            % {"lowest": ALLOWANCE_RANGE[0], "highest": ALLOWANCE_RANGE[1]}
        )
    if not now_ms < until_ms <= now_ms + LONGEST_ALLOWANCE_HOURS * HOUR_MS:
        raise InputError(
            _("A gas allowance must end within the next %(hours)d hours.")
            % {"hours": LONGEST_ALLOWANCE_HOURS}
        )
    until = f"{from_ms(until_ms).astimezone(site.zone):%Y-%m-%d %H:%M}"
    yield say("The gas allowance is {flow:,.0f} Nm³/h until {until}.", flow=flow, until=until)


def _service_changes(site: Site, before: Wishes, after: Wishes) -> Iterator[Phrase]:
    stoves, was_out, out = site.battery.stoves, {*before.out_of_service}, {*after.out_of_service}
    if unknown := out - was_out - {*stoves}:
        raise InputError(_("This battery has no stove %(stove)s.") % {"stove": min(unknown)})
    if out >= {*stoves}:
        raise InputError(_("At least one stove must stay in service."))
    for stove in stoves:
        if stove in out - was_out:
            yield say("{stove} is out for repair.", stove=stove)
        elif stove in was_out - out:
            yield say("{stove} is back in service.", stove=stove)
