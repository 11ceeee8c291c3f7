"""Make a simulated battery go wrong. Its link picks the changes up at its next poll."""

from typing import Any

import msgspec
from django.db import transaction
from django.utils.translation import gettext as _

from stoveops.audit.log import record
from stoveops.collector.models import InjectedFault
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase, say
from stoveops.process.errors import InputError
from stoveops.simulator.faults import Fault, complete


def list_faults(battery: Battery) -> dict[int, Fault]:
    """By id, oldest first."""
    rows = InjectedFault.objects.filter(battery=battery).order_by("pk")
    return {key: msgspec.convert(fault, Fault) for key, fault in rows.values_list("pk", "fault")}


@transaction.atomic
def inject_fault(battery: Battery, fault: Fault, user: Any) -> int:
    """Gives its id. It replaces any fault of its kind on the same stove and signal."""
    if not battery.simulated:
        raise InputError(_("Faults can be injected only into a simulated battery."))
    fault = complete(fault, battery.site.battery.stoves)
    same = [key for key, other in list_faults(battery).items() if _name(other) == _name(fault)]
    InjectedFault.objects.filter(pk__in=same).delete()
    record(
        user, "fault", say("Injected {what}.", what=_name(fault)), battery=battery.slug, fault=fault
    )
    return InjectedFault.objects.create(battery=battery, fault=msgspec.to_builtins(fault)).pk


@transaction.atomic
def clear_faults(battery: Battery, user: Any, fault_id: int | None = None) -> None:
    """One fault, or else all of them."""
    for key, fault in list_faults(battery).items():
        if fault_id in (None, key):
            InjectedFault.objects.filter(pk=key).delete()
            record(user, "fault", say("Cleared {what}.", what=_name(fault)), battery=battery.slug)


def _name(fault: Fault) -> Phrase:
    signal = f" ({fault.signal})" if fault.signal else ""
    where = fault.stove or say("every stove")
    return say("the fault {fault} on {where}", fault=f"{fault.kind}{signal}", where=where)
