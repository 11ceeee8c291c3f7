"""From the advice of the controller in charge to one stove's proposal and write."""

from inference.heat.pacer import PACED_BY
from stoveops.control.loop.drive import RESOLUTION, Drive
from stoveops.control.loop.guard import TOO_RICH, Guard, lost_input
from stoveops.control.loop.orders import Mode, Orders
from stoveops.control.loop.outcome import Outcome
from stoveops.control.loop.proposal import Standing
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import StoveState
from stoveops.process.advice import HOLD, Burner, Valves, say

ARRIVED = 0.15  # % of travel
IN_STEP = 0.015  # share by which the flame may be richer than at its approved target

TOO_RICH_NOW = say("The air/gas ratio is past its rich bound: gas is cut.")
CANNOT_HOLD = say("Cutting back has not held the temperature limit: take the stove into local.")


def guard_of(
    setup: Setup, stove: StoveState, burner: Burner, orders: Orders | None = None
) -> Guard:
    limits, reading = setup.site.limits, burner.reading
    in_auto = orders is not None and orders.mode is Mode.AUTO
    return Guard.around(
        limits,
        burner,
        stove.gauge.ratio,
        stove.gauge.bounds(limits),
        lost_input(reading, stove.reported),
        (orders.gas_envelope, orders.air_envelope) if orders and in_auto else (None, None),
    )


def mind_paced_air(setup: Setup, stove: StoveState, burner: Burner, controller: str | None) -> None:
    """No other controller moves the air, so one that takes over gets back what pacing took."""
    cutback, position = stove.cutback, burner.reading.air_valve
    if cutback.cut or position is None or setup.profile is None:
        return
    if controller == PACED_BY and burner.pace:
        stove.paced, cutback.air = True, None  # pacing also undoes a cutback, as far as it needs
    elif controller != PACED_BY and stove.paced:
        usual = setup.profile.stoves[burner.reading.stove].air_valve.usual
        stove.paced, cutback.air, cutback.air_left = False, usual, position


def plan(guard: Guard, stove: StoveState, burner: Burner, orders: Orders, outcome: Outcome) -> None:
    """Set the outcome's proposal: the controller's, unless the guard must step in."""
    reading, cutback = burner.reading, stove.cutback
    advice = outcome.advice.get(outcome.controller or "")
    blind = lost_input(reading, stove.reported)
    wish = advice.target if advice and advice.able and not blind else None
    was_cut = cutback.cut > 0
    cutback.update(guard.limits, burner, guard.to_lean)
    outcome.cutback = cutback.cut > 0
    if outcome.cutback:
        target = cutback.target(burner, guard.to_lean, wish)
        outcome.reason = cutback.reason(guard.limits, reading)
    elif wish is not None:
        target = _amended(guard, stove, burner, wish, outcome)
    else:
        target, outcome.reason = HOLD, blind or outcome.reason
    if orders.mode is not Mode.AUTO:
        if outcome.cutback != was_cut or (blind and not outcome.cutback):
            stove.standing = Standing()
        target, why = stove.standing.propose(reading, target, outcome.reason, burner.seconds)
        outcome.reason = outcome.reason if outcome.cutback else why
    outcome.proposal = guard.bound(target)
    outcome.limited = outcome.reason if outcome.cutback else guard.limited
    _shed_if_failed(stove, orders, outcome)


def _amended(
    guard: Guard, stove: StoveState, burner: Burner, wish: Valves, outcome: Outcome
) -> Valves:
    """The controller's wish, kept off the rich side and with air that a cutback took given back."""
    if burner.ratio is not None and guard.to_rich < 0:
        if wish.gas is not None and wish.gas <= guard.richest_gas():
            return wish
        outcome.reason, guard.limited = TOO_RICH_NOW, TOO_RICH
        return Valves(guard.richest_gas(), wish.air)
    if wish.air is None:
        return Valves(wish.gas, stove.cutback.air_to_restore(guard.limits, guard.air))
    return wish


def _shed_if_failed(stove: StoveState, orders: Orders, outcome: Outcome) -> None:
    if orders.mode is Mode.AUTO and stove.cutback.failed:
        outcome.shed, outcome.limited = True, CANNOT_HOLD


def stand_still(
    setup: Setup, stove: StoveState, burner: Burner, orders: Orders, outcome: Outcome
) -> None:
    """For a stove that may not be moved, and so cannot be cut back either."""
    stove.standing = Standing()
    stove.cutback.watch(setup.site.limits, burner.reading, burner.seconds)
    if orders.approved:
        outcome.limited = stove.interlock
    _shed_if_failed(stove, orders, outcome)


def write_in_auto(guard: Guard, stove: StoveState, outcome: Outcome, now: float) -> None:
    proposal = outcome.proposal
    command = Valves(
        _through_slack(stove.gas, guard.gas, proposal.gas),
        _through_slack(stove.air, guard.air, proposal.air),
    )
    _write(guard, stove, outcome, command, now)


def write_approved(
    guard: Guard, stove: StoveState, outcome: Outcome, approved: Valves, now: float, seconds: float
) -> None:
    """Never past the approved value, and that value itself only once."""
    if approved != stove.approved:  # its first step left at the approval, outside the tick
        for drive, target in ((stove.gas, approved.gas), (stove.air, approved.air)):
            if target is not None:
                drive.allow_for_step(guard.limits, seconds)
    left = Valves(
        _left_to_do(stove.gas, guard.gas, approved.gas),
        _left_to_do(stove.air, guard.air, approved.air),
    )
    guard.limited = None
    _write(guard, stove, outcome, _lean_on_the_way(guard, left), now)
    # With the rate limit's debt set aside, no step means that the guard allows no more.
    outcome.arrived = not outcome.write and not guard.step(left, Drive(), Drive())


def _lean_on_the_way(guard: Guard, target: Valves) -> Valves:
    """When both valves move one way, air leads gas upward and follows it downward."""
    if target.gas is None or target.air is None or guard.air is None:
        return target
    gas, air = (target.gas - guard.gas) * guard.gas_gain, (target.air - guard.air) * guard.air_gain
    if gas * air <= 0 or air - gas <= IN_STEP:
        return target
    return Valves(air=target.air) if air > 0 else Valves(gas=target.gas)


def _write(guard: Guard, stove: StoveState, outcome: Outcome, command: Valves, now: float) -> None:
    write = outcome.write = guard.step(command, stove.gas, stove.air)
    outcome.limited = outcome.limited or guard.limited
    if write.gas is not None:
        stove.gas.record(guard.gas, write.gas, now)
    if write.air is not None and guard.air is not None:
        stove.air.record(guard.air, write.air, now)


def _through_slack(drive: Drive, position: float | None, target: float | None) -> float | None:
    return None if position is None or target is None else drive.through_slack(position, target)


def _left_to_do(drive: Drive, position: float | None, target: float | None) -> float | None:
    if target is None or (position is not None and abs(target - position) <= ARRIVED):
        return None
    sent = drive.command is not None and abs(target - drive.command) < RESOLUTION
    return None if sent else target
