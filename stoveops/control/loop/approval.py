"""The guard outside the tick: when a supervisor approves, and again as a step is written."""

from stoveops.control.loop.cutback import nearness, too_hot
from stoveops.control.loop.drive import Span
from stoveops.control.loop.guard import (
    LOST,
    NO_AIR_VALVE,
    NOT_ON_GAS,
    Guard,
    interlock,
    out_of_range,
)
from stoveops.control.loop.moves import guard_of
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import State
from stoveops.process.advice import Phrase, Valves, say
from stoveops.process.signals import Reading
from stoveops.process.site import Limits, Site

# % of travel. A target at a ratio bound moves this much with the pressure while it is being read.
BOUND_TOLERANCE = 0.5
POSITION_TOLERANCE = 0.5  # of a step: noise and backlash between two readings of a position

STALE = say("The readings are not live.")
NO_MOVE = say("The valves are already there.")
LESS_AIR = say("The dome is near its limit or unreadable, so air may fall only as far as gas does.")
TOO_SOON = say("The valve has only just moved, and is at its rate limit. Try again in a moment.")


def vet(
    setup: Setup, state: State, stove: str, target: Valves, now: float, *, override: bool = False
) -> Valves | Phrase:
    """The first step toward a supervisor's target, or why the target is refused."""
    known = state.stoves.get(stove)
    if known is None or abs(now - known.seen) > setup.site.stale_seconds:
        return STALE
    if known.interlock or known.burner is None:
        return known.interlock or NOT_ON_GAS
    guard = guard_of(setup, known, known.burner)
    if refusal := _range_fault(guard.limits, known.burner.reading, target):
        return refusal
    if override and _heats_a_hot_dome(guard, known.burner.reading, target):
        return LESS_AIR
    allowed = guard.bound(target)
    shortfall = max(
        _shortfall(guard.gas, target.gas, allowed.gas),
        _shortfall(guard.air, target.air, allowed.air),
    )
    if guard.limited and shortfall > BOUND_TOLERANCE:
        return guard.limited
    drives = [drive.rested(guard.limits, now - known.seen) for drive in (known.gas, known.air)]
    if write := guard.step(target, *drives):
        return write
    return guard.limited or (TOO_SOON if any(drive.spent for drive in drives) else NO_MOVE)


def recheck(site: Site, reading: Reading, write: Valves) -> Phrase | None:
    """Why a guarded step must not be written after all, judged by the newest reading."""
    limits = site.limits
    if refusal := interlock(limits, reading) or _range_fault(limits, reading, write):
        return refusal
    for position, target in ((reading.gas_valve, write.gas), (reading.air_valve, write.air)):
        if _shortfall(position, target, None) > limits.valve_step_max * (1 + POSITION_TOLERANCE):
            return say("The valve has moved since this step was planned.")
    if write.gas is not None and reading.gas_valve is not None and write.gas > reading.gas_valve:
        return LOST["dome_temp"] if reading.dome_temp is None else too_hot(limits, reading)
    return None


def _heats_a_hot_dome(guard: Guard, reading: Reading, target: Valves) -> bool:
    """Excess air is what caps the dome. Only the cutback knows how much of it can go."""
    hot_or_lost = reading.dome_temp is None or nearness(guard.limits, reading)[0] > 0
    if not hot_or_lost or target.air is None or guard.air is None:
        return False
    gas_change = 0.0 if target.gas is None else (target.gas - guard.gas) * guard.gas_gain
    return (target.air - guard.air) * guard.air_gain < min(gas_change, 0.0)


def _range_fault(limits: Limits, reading: Reading, target: Valves) -> Phrase | None:
    if not _within(target.gas, limits.gas_valve):
        return out_of_range("gas", limits.gas_valve)
    if not _within(target.air, limits.air_valve):
        return out_of_range("air", limits.air_valve)
    return NO_AIR_VALVE if target.air is not None and reading.air_valve is None else None


def _within(position: float | None, span: Span) -> bool:
    return position is None or span[0] <= position <= span[1]


def _shortfall(position: float | None, target: float | None, allowed: float | None) -> float:
    if position is None or target is None:
        return 0.0
    return abs(target - (position if allowed is None else allowed))
