"""The one way to move a stored alarm through its life cycle. Call it inside a transaction."""

from collections.abc import Sequence
from datetime import timedelta

import msgspec
from django.utils import timezone

from stoveops.alarms.catalogue import Point
from stoveops.alarms.life_cycle import SET_ASIDE, Change, State, after, announces
from stoveops.alarms.models import Alarm, AlarmEvent
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase

# An older alarm is no news: it comes from back-filled readings, or a mail server that was down.
NOTICE_LIFETIME = timedelta(hours=1)


def locked(battery: Battery, point: Point) -> Alarm:
    alarms = Alarm.objects.select_for_update()
    alarm = alarms.get_or_create(battery=battery, **msgspec.structs.asdict(point))[0]
    alarm.battery = battery
    return alarm


def apply(
    alarm: Alarm,
    change: Change,
    detail: Sequence[Phrase] = (),
    user: str = "",
    time_ms: int | None = None,
) -> bool:
    """Store the step and its event. False if the change does not apply."""
    before, now_ms = alarm.status, alarm.battery.now_ms
    status, time_ms = after(before, change), time_ms or now_ms
    if status == before and not (change is Change.SHELVED and status.state is State.SHELVED):
        return False
    announced, said = announces(before, status), msgspec.to_builtins(list(detail))
    alarm.state, alarm.active = status.state.value, status.active
    alarm.announcements += announced
    alarm.user = "" if announced else user or alarm.user
    if change is Change.RAISED:
        alarm.raised_ms, alarm.detail = time_ms, said
    if status.state is not State.SHELVED:
        alarm.shelved_until = None
    if status.state not in SET_ASIDE:
        alarm.reason = ""
    alarm.save()
    left = NOTICE_LIFETIME - timedelta(milliseconds=now_ms - time_ms)
    AlarmEvent.objects.create(
        alarm=alarm,
        time_ms=time_ms,
        change=change.value,
        state=alarm.state,
        announced=announced,
        user=user,
        detail=alarm.detail if announced else said,
        notify_until=timezone.now() + left if announced else None,
    )
    return True
