"""The alarms of every battery that are not normal now."""

from dashboard.alarms.words import Line
from stoveops.alarms.life_cycle import SET_ASIDE, WAITING, State
from stoveops.alarms.models import Alarm

STANDING = (*WAITING, State.ACKNOWLEDGED)


class Summary:
    def __init__(self) -> None:
        found = Alarm.objects.filter(state__in=[*STANDING, *SET_ASIDE, State.SUPPRESSED])
        lines = sorted(map(Line, found.select_related("battery")), key=lambda line: line.urgency)
        self.standing = [line for line in lines if line.alarm.state in STANDING]
        self.quiet = [line for line in lines if line.alarm.state not in STANDING]
        self.waiting = [line for line in lines if line.waiting]
        self.set_aside = sum(line.alarm.state in SET_ASIDE for line in lines)
        self.tokens = " ".join(line.token for line in self.waiting)
