"""The life cycle of a command. Change one only while holding the battery's control loop.

pending -> sent -> confirmed, refused, expired or unknown
pending -> refused or expired

Every change is a conditional UPDATE, so no command is sent twice or comes back to life.
"""

from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from stoveops.audit.log import SYSTEM
from stoveops.control.models import Command, Decision, LinkStatus
from stoveops.control.wakeup import wake
from stoveops.plant.models import Battery, Stove
from stoveops.plant.prepared import Select
from stoveops.process.advice import HOLD, Phrase, Valves, say

Status = Command.Status

LIFETIME = timedelta(seconds=5)
# A command dated further ahead than this was made before a clock was set back.
CLOCK_SKEW = timedelta(seconds=2)

WRITING_OFF = say("Writing is off for this link.")
TOO_LATE = say("It was not written in time.")

_LINK = Select("FROM control_linkstatus link WHERE battery_id = %s", link=LinkStatus)
_LATEST_OF_EACH_STOVE = Select(
    """FROM control_command command WHERE id IN (
           SELECT (SELECT MAX(id) FROM control_command WHERE stove_id = stove.id)
           FROM plant_stove AS stove WHERE battery_id = %s)""",
    command=Command,
)


def _link_status(battery_id: int) -> LinkStatus:
    return next((status for (status,) in _LINK.rows(battery_id)), None) or LinkStatus()


def writes_enabled(battery: Battery) -> bool:
    """False means that people move the valves by hand."""
    return _link_status(battery.pk).writes_enabled


def write_blocker(stove: Stove) -> Phrase | str | None:
    """Why the link could not write to this stove now, if there is a reason."""
    status = _link_status(stove.battery_id)
    return status.blockers.get(stove.name) if status.writes_enabled else WRITING_OFF


def issue(
    stove: Stove,
    valves: Valves,
    controller: str,
    grounds: dict[str, Any],
    decision: Decision | None = None,
) -> Command:
    """Hand one step to the collector, in place of any that it has not yet claimed."""
    cancel_pending(stove, say("A newer step replaced it."))
    transaction.on_commit(partial(wake, stove.battery_id))
    return Command.objects.create(
        stove=stove,
        gas_valve=valves.gas,
        air_valve=valves.air,
        controller=controller,
        grounds=grounds,
        decision=decision,
        expires_at=timezone.now() + LIFETIME,
    )


def release(stove: Stove, why: str) -> Command:
    """Have the PLC take the stove back into local. That is a command which moves no valve."""
    return issue(stove, HOLD, "guard", {"authorised_by": SYSTEM, "reason": why})


def cancel_pending(stove: Stove, why: Phrase) -> None:
    pending = Command.objects.filter(stove=stove, status=Status.PENDING)
    pending.update(status=Status.REFUSED, note=why)


def pending_for(battery: Battery) -> QuerySet[Command]:
    return Command.objects.filter(status=Status.PENDING, stove__battery=battery).order_by("pk")


def has_lapsed(command: Command) -> bool:
    return not command.created_at - CLOCK_SKEW <= timezone.now() < command.expires_at


def last_sequence(stove_id: int) -> int:
    sent = Command.objects.filter(stove_id=stove_id, sequence__isnull=False).order_by("-pk")
    return sent.values_list("sequence", flat=True).first() or 0


def mark_sent(command: Command, sequence: int) -> bool:
    """Commit this before the write, so that a crash leaves a command that is never sent again."""
    pending = Command.objects.filter(pk=command.pk, status=Status.PENDING)
    sent = {"sequence": sequence, "sent_at": timezone.now(), "air_valve": command.air_valve}
    return bool(pending.update(status=Status.SENT, **sent))


def finish(command_id: int, status: str, note: Phrase | None) -> bool:
    """False if it had already ended. Only a sent command can be confirmed or unknown."""
    unsent_too = status in (Status.REFUSED, Status.EXPIRED)
    before = [Status.SENT, Status.PENDING] if unsent_too else [Status.SENT]
    found = Command.objects.filter(pk=command_id, status__in=before)
    return bool(found.update(status=status, note=note))


def abandon(battery: Battery, why: Phrase) -> list[Command]:
    """End every open command, as when a link drops. Gives those whose fate is now unknown."""
    pending_for(battery).update(status=Status.REFUSED, note=why)
    sent = Command.objects.filter(status=Status.SENT, stove__battery=battery)
    return [c for c in sent.select_related("stove") if finish(c.pk, Status.UNKNOWN, why)]


def link_panel(battery: Battery) -> dict[str, Any]:
    """The link's part of the live message, with each stove's latest command."""
    status = _link_status(battery.pk)
    return {
        "writes_enabled": status.writes_enabled,
        "problem": status.problem or None,
        "blocked": status.blockers if status.writes_enabled else {},
        "commands": _latest_commands(battery) if battery.site.link else {},
    }


def _latest_commands(battery: Battery) -> dict[str, Any]:
    names = {stove.pk: name for name, stove in battery.stoves_by_name.items()}
    shown = {}
    for (command,) in _LATEST_OF_EACH_STOVE.rows(battery.pk):
        if command.stove_id not in names:  # it has left the site file
            continue
        # With no collector running, nobody else would say so.
        lapsed = command.status == Status.PENDING and has_lapsed(command)
        shown[names[command.stove_id]] = {
            "id": command.pk,
            "status": Status.EXPIRED if lapsed else command.status,
            "target": command.valves,
            "note": TOO_LATE if lapsed else command.note or "",
        }
    return shown
