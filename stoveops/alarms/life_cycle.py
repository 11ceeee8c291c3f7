"""The ISA-18.2 life cycle of one alarm."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace


class State(StrEnum):
    NORMAL = "normal"
    UNACKNOWLEDGED = "unacknowledged"
    ACKNOWLEDGED = "acknowledged"
    RETURNED = "returned"  # to normal, before anyone acknowledged it
    SHELVED = "shelved"
    SUPPRESSED = "suppressed"  # by the stove's phase
    OUT_OF_SERVICE = "out_of_service"


class Change(StrEnum):
    # What the plant does.
    RAISED = "raised"
    CLEARED = "cleared"
    SUPPRESSED = "suppressed"
    # What people do, or the end of a shelving.
    ACKNOWLEDGED = "acknowledged"
    SHELVED = "shelved"
    UNSHELVED = "unshelved"
    REMOVED = "removed"
    RESTORED = "restored"


WAITING = (State.UNACKNOWLEDGED, State.RETURNED)  # for someone to acknowledge
SET_ASIDE = (State.SHELVED, State.OUT_OF_SERVICE)


class Status(Struct, frozen=True):
    state: State = State.NORMAL
    active: bool = False  # the condition holds. It is followed while the alarm is set aside, too.


def after(status: Status, change: Change) -> Status:
    """A change that does not apply leaves the status as it is."""
    state = status.state
    match change:
        case Change.RAISED if not status.active:
            return Status(state if state in SET_ASIDE else State.UNACKNOWLEDGED, True)
        case Change.CLEARED | Change.SUPPRESSED:
            return Status(_at_rest(state, change), False)
        case Change.ACKNOWLEDGED if state in WAITING:
            return replace(status, state=State.ACKNOWLEDGED if status.active else State.NORMAL)
        case Change.SHELVED if state is not State.OUT_OF_SERVICE:
            return replace(status, state=State.SHELVED)
        case Change.REMOVED:
            return replace(status, state=State.OUT_OF_SERVICE)
        case Change.UNSHELVED if state is State.SHELVED:
            return _back_in_use(status)
        case Change.RESTORED if state is State.OUT_OF_SERVICE:
            return _back_in_use(status)
    return status


def announces(before: Status, now: Status) -> bool:
    """Whether this step sounds the horn and sends notices."""
    return now.state is State.UNACKNOWLEDGED and before.state is not State.UNACKNOWLEDGED


def _at_rest(state: State, change: Change) -> State:
    if state in SET_ASIDE:
        return state
    if state in WAITING:
        return State.RETURNED  # not even a changeover hides an alarm that nobody has seen
    return State.SUPPRESSED if change is Change.SUPPRESSED else State.NORMAL


def _back_in_use(status: Status) -> Status:
    return replace(status, state=State.UNACKNOWLEDGED if status.active else State.NORMAL)
