"""How the screens name alarms' states, changes and priorities."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from dashboard.words import Tone
from stoveops.alarms.catalogue import Priority
from stoveops.alarms.life_cycle import WAITING, Change, State
from stoveops.alarms.models import Alarm, AlarmEvent
from stoveops.speech import spoken, spoken_sentences

STATES = {
    State.UNACKNOWLEDGED: _("Unacknowledged"),
    State.RETURNED: _("Returned, unacknowledged"),
    State.ACKNOWLEDGED: _("Acknowledged"),
    State.SHELVED: _("Shelved"),
    State.OUT_OF_SERVICE: _("Out of service"),
    State.SUPPRESSED: _("Suppressed by phase"),
    State.NORMAL: _("Normal"),
}
CHANGES = {
    Change.RAISED: _("Raised"),
    Change.CLEARED: _("Cleared"),
    Change.SUPPRESSED: _("Ended with the phase"),
    Change.ACKNOWLEDGED: _("Acknowledged"),
    Change.SHELVED: _("Shelved"),
    Change.UNSHELVED: _("Unshelved"),
    Change.REMOVED: _("Taken out of service"),
    Change.RESTORED: _("Returned to service"),
}
PRIORITIES = {Priority.HIGH: _("High"), Priority.MEDIUM: _("Medium"), Priority.LOW: _("Low")}
TONES = {Priority.HIGH: Tone.ALARM, Priority.MEDIUM: Tone.WARNING, Priority.LOW: Tone.ACTION}


@dataclass
class Line:
    """An alarm as a template shows it."""

    alarm: Alarm

    def __post_init__(self) -> None:
        alarm, definition = self.alarm, self.alarm.definition
        self.priority, self.tone = PRIORITIES[definition.priority], TONES[definition.priority]
        self.state, self.waiting = STATES[alarm.status.state], alarm.state in WAITING
        self.detail = spoken_sentences(alarm.detail)
        self.cause, self.action = spoken(definition.cause), spoken(definition.action)
        # Names this very announcement, for acknowledging and for silencing it.
        self.token = f"{alarm.pk}-{alarm.announcements}-{alarm.raised_ms}"

    @property
    def urgency(self) -> tuple[int, int, int]:
        """Sorts the most urgent first."""
        alarm = self.alarm
        rank = list(STATES).index(alarm.status.state)
        return rank, -alarm.definition.priority, -(alarm.raised_ms or 0)


@dataclass
class EventLine:
    event: AlarmEvent

    def __post_init__(self) -> None:
        event = self.event
        self.line, self.detail = Line(event.alarm), spoken_sentences(event.detail)
        self.change, self.state = CHANGES[Change(event.change)], STATES[State(event.state)]
