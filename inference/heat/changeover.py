"""The variable cycle: advise when the next stove should take over."""

from stoveops.process.advice import Phrase, say

MOST_SHIFT = 0.2  # of a turn
LEAST_SHIFT = 120.0  # seconds: nobody changes a routine for less


def earliest(left: float, holds: float, turn: float) -> float:
    """Seconds until the stove on blast needs relief. The next one is heated for this time."""
    return max(holds, left - MOST_SHIFT * turn) if holds < left - LEAST_SHIFT else left


def advise(
    names: tuple[str, str], left: float, holds: float, ready: float | None, turn: float
) -> tuple[float, Phrase]:
    """In how many seconds, and why. `left` is by the timetable, and `ready` counts the lead."""
    outgoing, incoming = names
    latest = left + MOST_SHIFT * turn
    ready = latest if ready is None else ready
    if (soon := max(earliest(left, holds, turn), ready)) < left - LEAST_SHIFT:
        template = "Change over early: {outgoing} will lose the set point, and {incoming} is ready."
        return soon, say(template, outgoing=outgoing, incoming=incoming)
    if (late := min(ready, holds, latest)) > left + LEAST_SHIFT:
        template = "Change over late: {incoming} needs more heat, and {outgoing} has some to spare."
        return late, say(template, outgoing=outgoing, incoming=incoming)
    if holds < left - LEAST_SHIFT:
        template = "{outgoing} will lose the set point, but {incoming} cannot be ready any sooner."
        return left, say(template, outgoing=outgoing, incoming=incoming)
    return left, say("Change over at the usual time.")
