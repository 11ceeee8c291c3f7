"""A valve that does not follow its commands."""

from msgspec import Struct

LEAST_MOVE = 0.25  # %, above the flicker of a position transmitter's last digit
LEAST_COMMAND = 1.5  # times the least move: a smaller one may be obeyed unseen
MOVE_NOISES = 6.0
ANSWER_SECONDS = 30.0  # a move this soon after a command in its direction was an answer to it
COMMANDS_IGNORED = 8  # a few small commands may vanish in backlash
# A valve that has been answering is soon called stuck. One never seen to may not be ours to move.
PROVEN_ANSWERS = 10
PROVEN_STUCK_SECONDS, UNPROVEN_STUCK_SECONDS = 60.0, 600.0
# A move that nobody here asked for shows that someone else is steering, as in a replayed shift.
FOREIGN_SECONDS = 900.0


class Valve(Struct, array_like=True, gc=False):
    resting_at: float | None = None
    asked_up: float = 0.0  # when, in seconds since 1970
    asked_down: float = 0.0
    ignored: int = 0  # commands since it last moved
    ignored_since: float = 0.0
    stuck: bool = False


class Steering(Struct, array_like=True):
    gas: Valve
    air: Valve
    answers: int = 0
    foreign_until: float = 0.0


def follow_valve(
    steering: Steering,
    valve: Valve,
    position: float,
    written: float | None,
    noise: float,
    now: float,
    ours: bool,
) -> None:
    """Update `valve.stuck`. `ours` is False while the PLC sequences the valve."""
    resting_at = position if valve.resting_at is None else valve.resting_at
    least = max(LEAST_MOVE, MOVE_NOISES * noise)
    if written is not None:
        if written > resting_at:
            valve.asked_up = now
        elif written < resting_at:
            valve.asked_down = now
    if abs(position - resting_at) > least:
        asked = valve.asked_up if position > resting_at else valve.asked_down
        if ours and now - asked <= ANSWER_SECONDS:
            steering.answers = min(steering.answers + 1, PROVEN_ANSWERS)
        elif ours:
            steering.answers, steering.foreign_until = 0, now + FOREIGN_SECONDS
        resting_at, valve.ignored, valve.stuck = position, 0, False
    elif written is not None and ours and abs(written - position) > LEAST_COMMAND * least:
        _count_ignored(steering, valve, now)
    elif now - max(valve.asked_up, valve.asked_down) > UNPROVEN_STUCK_SECONDS:
        valve.ignored = 0
    valve.resting_at = resting_at


def _count_ignored(steering: Steering, valve: Valve, now: float) -> None:
    if not valve.ignored or now < steering.foreign_until:
        valve.ignored, valve.ignored_since = 0, now
    valve.ignored += 1
    proven = steering.answers >= PROVEN_ANSWERS
    patience = PROVEN_STUCK_SECONDS if proven else UNPROVEN_STUCK_SECONDS
    if valve.ignored >= COMMANDS_IGNORED and now - valve.ignored_since >= patience:
        valve.stuck = True
