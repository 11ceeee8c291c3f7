"""The alarms that are not normal now."""

from collections.abc import Callable
from typing import Any, Self

from django.db.models import QuerySet

from dashboard.alarms.words import Line
from stoveops.access.roles import limited, roles_of
from stoveops.alarms.life_cycle import SET_ASIDE, WAITING, State
from stoveops.alarms.models import Alarm

STANDING = (*WAITING, State.ACKNOWLEDGED)


class Summary:
    def __init__(self, alarms: QuerySet[Alarm], may_answer: Callable[[Alarm], bool]) -> None:
        found = alarms.filter(state__in=[*STANDING, *SET_ASIDE, State.SUPPRESSED])
        lines = sorted(map(Line, found.select_related("battery")), key=lambda line: line.urgency)
        self.standing = [line for line in lines if line.alarm.state in STANDING]
        self.quiet = [line for line in lines if line.alarm.state not in STANDING]
        self.waiting = [line for line in lines if line.waiting]
        self.set_aside = sum(line.alarm.state in SET_ASIDE for line in lines)
        self.tokens = " ".join(line.token for line in self.waiting)
        self.answerable = {line.token for line in self.waiting if may_answer(line.alarm)}

    @classmethod
    def for_user(cls, user: Any) -> Self:
        alarms = limited(user, Alarm.objects.all(), "battery__slug")
        return cls(alarms, lambda alarm: bool(roles_of(user, alarm.battery)))
