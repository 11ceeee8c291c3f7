"""The life cycle of a command. Call these while holding the battery's control loop."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from stoveops.control.models import Command, Decision, LinkStatus
from stoveops.plant.models import Battery, Stove
from stoveops.process.advice import Valves

LIFETIME = timedelta(seconds=5)


def writes_enabled(battery: Battery) -> bool:
    """False means that people move the valves by hand."""
    return LinkStatus.objects.filter(battery=battery, writes_enabled=True).exists()


def write_blocker(stove: Stove) -> str | None:
    """Why the link could not write to this stove now, if there is a reason."""
    return None if writes_enabled(stove.battery) else "Writing is off for this link."


def issue(
    stove: Stove,
    valves: Valves,
    controller: str,
    grounds: dict[str, Any],
    decision: Decision | None = None,
) -> Command | None:
    """Hand one step to the collector, in place of any that it has not yet claimed."""
    cancel_pending(stove, "A newer step replaced it.")
    return Command.objects.create(
        stove=stove,
        gas_valve=valves.gas,
        air_valve=valves.air,
        controller=controller,
        grounds=grounds,
        decision=decision,
        expires_at=timezone.now() + LIFETIME,
    )


def cancel_pending(stove: Stove, why: str) -> None:
    pending = Command.objects.filter(stove=stove, status=Command.Status.PENDING)
    pending.update(status=Command.Status.REFUSED, note=why)


def link_panel(battery: Battery) -> dict[str, Any]:
    """The link's part of the live message."""
    return {"writes_enabled": writes_enabled(battery), "problem": None, "commands": {}}
