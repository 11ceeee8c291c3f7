"""A battery's own delays and deadbands, and how far engineers may take them."""

from typing import Any

import msgspec
from django.db import transaction
from django.utils.translation import gettext as _

from stoveops.access.roles import Role, require_role
from stoveops.alarms.catalogue import CATALOGUE, USUAL_TIMINGS, Kind, Priority, Timing
from stoveops.alarms.handling import checked_reason
from stoveops.alarms.models import Tuning
from stoveops.audit.log import record
from stoveops.plant.models import Battery
from stoveops.process.advice import say
from stoveops.process.errors import InputError

# Tuning quiets chatter. Past these it would hide an alarm, which is what shelving is for.
LONGEST_DELAY = {Priority.HIGH: 60, Priority.MEDIUM: 600, Priority.LOW: 1800}
LONGEST_CLEAR_DELAY = 1800
WIDEST_DEADBAND = 5  # times the catalogue's

_CHANGED = msgspec.msgpack.Decoder(dict[Kind, Timing])


def timings_in(stored: bytes | memoryview | None) -> dict[Kind, Timing]:
    return USUAL_TIMINGS | _CHANGED.decode(stored) if stored else USUAL_TIMINGS


def timings_of(battery: Battery) -> dict[Kind, Timing]:
    rows = Tuning.objects.filter(battery=battery)
    return timings_in(rows.values_list("timings", flat=True).first())


def widest(kind: Kind) -> Timing:
    definition = CATALOGUE[kind]
    deadband = WIDEST_DEADBAND * definition.deadband
    return Timing(LONGEST_DELAY[definition.priority], LONGEST_CLEAR_DELAY, deadband)


@transaction.atomic
def tune(battery: Battery, kind: Kind, timing: Timing, reason: str, user: Any) -> None:
    require_role(user, Role.ENGINEER, battery=battery)
    _check(kind, timing)
    why = say("{reason}", reason=checked_reason(reason))
    row = Tuning.objects.select_for_update().get_or_create(battery=battery)[0]
    before = timings_in(row.timings)
    # Only what differs is kept, so the rest follows the catalogue of later releases.
    changed = {k: it for k, it in (before | {kind: timing}).items() if it != USUAL_TIMINGS[k]}
    row.timings = msgspec.msgpack.encode(changed)
    row.save()
    summary = [say("Tuned the alarm “{alarm}”.", alarm=CATALOGUE[kind].title), why]
    record(user, "alarm", summary, battery=battery.slug, before=before[kind], after=timing)


def _check(kind: Kind, timing: Timing) -> None:
    if CATALOGUE[kind].momentary:
        raise InputError(_("This alarm tells of an event, so it has no delay or deadband."))
    most = msgspec.structs.asdict(widest(kind))
    if not all(0 <= getattr(timing, name) <= limit for name, limit in most.items()):
        sentence = _(
            "This alarm takes a delay of 0 to %(delay)g s, a clearing delay of 0 to "
            "%(clear_delay)g s, and a deadband of 0 to %(deadband)g."
        )
        raise InputError(sentence % most)
