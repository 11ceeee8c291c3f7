"""What people do with alarms, and who may."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from stoveops.access.roles import Role, require_role
from stoveops.alarms import journal
from stoveops.alarms.catalogue import Point, Priority
from stoveops.alarms.life_cycle import Change, State
from stoveops.alarms.models import Alarm
from stoveops.audit.log import SYSTEM, record
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase, say
from stoveops.process.errors import InputError

MAX_SHELF_MINUTES = 12 * 60  # a shift. For longer, take it out of service.
MAX_REASON_CHARACTERS = 500
SENIOR_ROLES = (Role.SUPERVISOR, Role.ENGINEER)
DEEDS = {
    Change.ACKNOWLEDGED: say("Acknowledged the alarm “{alarm}”."),
    Change.SHELVED: say("Shelved the alarm “{alarm}”."),
    Change.UNSHELVED: say("Unshelved the alarm “{alarm}”."),
    Change.REMOVED: say("Took the alarm “{alarm}” out of service."),
    Change.RESTORED: say("Returned the alarm “{alarm}” to service."),
}


@transaction.atomic
def acknowledge(alarm: Alarm, announcement: int, user: Any) -> None:
    """Of the announcement that the user saw. If the alarm has sounded again since, it waits on."""
    require_role(user, *Role, battery=alarm.battery)
    _lock(alarm)
    seen = alarm.announcements == announcement
    if seen and _apply(alarm, Change.ACKNOWLEDGED, user) and alarm.definition.momentary:
        journal.apply(alarm, Change.CLEARED)


def roles_to_shelve(alarm: Alarm) -> tuple[Role, ...]:
    return SENIOR_ROLES if alarm.definition.priority is Priority.HIGH else tuple(Role)


@transaction.atomic
def shelve(alarm: Alarm, minutes: int, reason: str, user: Any) -> None:
    require_role(user, *roles_to_shelve(alarm), battery=alarm.battery)
    if not 1 <= minutes <= MAX_SHELF_MINUTES:
        raise InputError(_("An alarm is shelved for 1 to %d minutes.") % MAX_SHELF_MINUTES)
    _lock(alarm)
    alarm.reason = checked_reason(reason)
    alarm.shelved_until = timezone.now() + timedelta(minutes=minutes)
    why = say("For {minutes} min: {reason}", minutes=minutes, reason=alarm.reason)
    if not _apply(alarm, Change.SHELVED, user, why):
        raise InputError(_("It is out of service, so it cannot be shelved."))


@transaction.atomic
def unshelve(alarm: Alarm, user: Any) -> None:
    require_role(user, *Role, battery=alarm.battery)
    _lock(alarm)
    _apply(alarm, Change.UNSHELVED, user)


@transaction.atomic
def remove_from_service(battery: Battery, point: Point, reason: str, user: Any) -> Alarm:
    require_role(user, *SENIOR_ROLES, battery=battery)
    alarm = journal.locked(battery, point)
    alarm.reason = checked_reason(reason)
    if not _apply(alarm, Change.REMOVED, user, say("{reason}", reason=alarm.reason)):
        raise InputError(_("It is out of service already."))
    return alarm


@transaction.atomic
def restore_to_service(alarm: Alarm, user: Any) -> None:
    require_role(user, *SENIOR_ROLES, battery=alarm.battery)
    _lock(alarm)
    _apply(alarm, Change.RESTORED, user)


def end_expired_shelvings() -> None:
    now = timezone.now()
    for alarm in Alarm.objects.filter(state=State.SHELVED, shelved_until__lte=now):
        with transaction.atomic():
            _lock(alarm)
            if alarm.shelved_until and alarm.shelved_until <= now:  # nobody has extended it
                journal.apply(alarm, Change.UNSHELVED, user=SYSTEM)


def _lock(alarm: Alarm) -> None:
    alarm.refresh_from_db(from_queryset=Alarm.objects.select_for_update())


def checked_reason(reason: str) -> str:
    if not 0 < len(reason := reason.strip()) <= MAX_REASON_CHARACTERS:
        raise InputError(_("Give a reason, of at most %d characters.") % MAX_REASON_CHARACTERS)
    return reason


def _apply(alarm: Alarm, change: Change, user: Any, *why: Phrase) -> bool:
    if not journal.apply(alarm, change, why, str(user)):
        return False
    summary = [Phrase(DEEDS[change].template, {"alarm": alarm.title}), *why]
    record(user, "alarm", summary, battery=alarm.battery.slug, stove=alarm.stove, alarm=alarm.pk)
    return True
