"""What can be wrong with a signal, and how trust is lost and regained."""

from enum import StrEnum

from msgspec import Struct

from stoveops.process.advice import say


class Fault(StrEnum):
    MISSING = "missing"
    IMPOSSIBLE = "impossible"
    FROZEN = "frozen"
    SPIKING = "spiking"
    JUMPED = "jumped"
    DEAD = "dead"
    READS_LOW = "reads_low"
    READS_HIGH = "reads_high"
    ASTRAY = "astray"
    COLD = "cold"
    STUCK = "stuck"


REASONS = {
    Fault.MISSING: say("No value is arriving."),
    Fault.IMPOSSIBLE: say("It reports a bad or impossible value."),
    Fault.FROZEN: say("It is frozen at one value."),
    Fault.SPIKING: say("It is spiking."),
    Fault.JUMPED: say("It jumped faster than the stove can change."),
    Fault.DEAD: say("It shows no flow, though the valve is open and the line has pressure."),
    Fault.READS_LOW: say("It reads lower than the valve and pressure allow."),
    Fault.READS_HIGH: say("It reads higher than the valve and pressure allow."),
    Fault.ASTRAY: say("It disagrees with the flow meter and with the other stoves' gauges."),
    Fault.COLD: say("It reads colder than a working stove can be."),
    Fault.STUCK: say("The valve does not follow its commands."),
}

# One lost or wild value is dropped without ado. So many close together lose the signal its trust.
GLITCHES_ALLOWED = {Fault.MISSING: 2.5, Fault.SPIKING: 1.0}
GLITCH_MEMORY_SECONDS = {Fault.MISSING: 10.0, Fault.SPIKING: 600.0}  # to forgive one
# Good service needed to regain trust. It doubles on each relapse, so that nothing flaps.
PROBATION_SECONDS = 90.0
SPIKING_PROBATION_SECONDS = 300.0  # spikes come minutes apart
LONGEST_PROBATION_SECONDS = 1800.0
FORGIVEN_AFTER_SECONDS = 3600.0


class Doubt(Struct, array_like=True, gc=False):
    """The record of a signal that has misbehaved lately."""

    fault: Fault
    distrusted: bool = False
    glitches: float = 0.0
    good_seconds: float = 0.0
    probation: float = 0.0


def note_fault(doubts: dict[str, Doubt], signal: str, fault: Fault) -> None:
    doubt = doubts.setdefault(signal, Doubt(fault))
    glitch = fault in GLITCHES_ALLOWED
    if doubt.distrusted:
        if fault is Fault.MISSING and doubt.good_seconds > GLITCH_MEMORY_SECONDS[fault]:
            doubt.good_seconds /= 2  # a lone lost sample must not restart the probation
            return
        doubt.good_seconds = 0.0
        if not glitch:
            doubt.fault = fault
        return
    doubt.glitches = (doubt.glitches if doubt.fault is fault else 0.0) + 1
    doubt.fault = fault
    if doubt.glitches > GLITCHES_ALLOWED.get(fault, 0.0):
        least = SPIKING_PROBATION_SECONDS if fault is Fault.SPIKING else PROBATION_SECONDS
        doubt.probation = min(max(2 * doubt.probation, least), LONGEST_PROBATION_SECONDS)
        doubt.distrusted, doubt.good_seconds = True, 0.0


def note_good(doubts: dict[str, Doubt], signal: str, seconds: float) -> None:
    """Credit a doubted signal with a stretch in which it was put to the test and passed."""
    doubt = doubts[signal]
    doubt.good_seconds += seconds
    if doubt.distrusted:
        if doubt.good_seconds >= doubt.probation:
            doubt.distrusted, doubt.glitches = False, 0.0
        return
    if doubt.glitches:
        doubt.glitches = max(doubt.glitches - seconds / GLITCH_MEMORY_SECONDS[doubt.fault], 0.0)
    if not doubt.glitches and (not doubt.probation or doubt.good_seconds > FORGIVEN_AFTER_SECONDS):
        del doubts[signal]
