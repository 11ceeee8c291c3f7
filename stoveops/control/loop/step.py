"""The tick: check the sensors, run every controller, pick one and guard its move."""

import logging
from collections.abc import Callable
from typing import Any

from stoveops.control.loop import moves
from stoveops.control.loop.cutback import Cutback
from stoveops.control.loop.guard import NOT_ON_GAS
from stoveops.control.loop.observe import observe
from stoveops.control.loop.orders import Mode, Orders
from stoveops.control.loop.outcome import Outcome
from stoveops.control.loop.proposal import Standing
from stoveops.control.loop.setup import PACER, SEEKER, SENSORS, Setup
from stoveops.control.loop.state import State, StoveState
from stoveops.process.advice import HOLD, Advice, Burner, Phrase, say
from stoveops.process.pacing import USUAL_DEMAND, Demand
from stoveops.process.signals import Sample

logger = logging.getLogger(__name__)

UNORDERED = Orders(mode=Mode.SHADOW)  # a stove that nobody has given orders for is never moved

OFF = say("Control is off.")
NO_PHASE = say("The stove's phase is not known.")
BROKEN = Advice(HOLD, say("This controller has failed with an error. See the log."), able=False)
NO_FALLBACK = say("The main controller cannot work, and no fallback is fit to take over: holding.")


def advance(
    setup: Setup,
    state: State,
    sample: Sample,
    orders: dict[str, Orders],
    fresh: bool = True,
    demand: Demand = USUAL_DEMAND,
) -> dict[str, Outcome]:
    """Bring `state` up to the sample, in place. Gives an outcome for each stove in the sample.

    A sample that is not newer than the state has no outcomes. One that is not `fresh` is learned
    from, but never causes a write.
    """
    now = sample.time.timestamp()
    if now <= state.time:
        return {}
    state.time = now
    written = {name: stove.written for name, stove in state.stoves.items()}
    checks = setup.sensors.check(state.memory(setup, SENSORS), now, sample.readings, written)
    burners = {}
    for name, checked in checks.items():
        stove = state.stoves.get(name) or state.stoves.setdefault(name, StoveState())
        _take_orders(setup, stove, own := orders.get(name, UNORDERED))
        steered_by = stove.charge.controller if fresh and own.mode is Mode.AUTO else None
        if burner := observe(setup, stove, checked, now, steered_by):
            burners[name] = burner
    if setup.pacer:
        readings = [checked.reading for checked in checks.values()]
        _contained(setup, state, PACER, setup.pacer.update, now, readings, burners, demand)
    advice = _consult(setup, state, now, burners)
    outcomes = {}
    for name, checked in checks.items():
        stove, own = state.stoves[name], orders.get(name, UNORDERED)
        outcome = outcomes[name] = Outcome(
            controller=stove.charge.controller,
            reason=stove.interlock or (NOT_ON_GAS if checked.reading.phase else NO_PHASE),
            suspect=checked.suspect,
        )
        if name in burners:
            outcome.advice = {source: all_[name] for source, all_ in advice.items() if name in all_}
            _conclude(setup, stove, burners[name], own, outcome, now if fresh else None)
        outcome.failed_over = outcome.controller != own.main
        outcome.arrived |= bool(own.approved) and stove.lit is None
        stove.written, stove.approved = outcome.write, own.approved
    return outcomes


def _take_orders(setup: Setup, stove: StoveState, orders: Orders) -> None:
    before = stove.charge.controller
    stove.charge.follow(setup, orders)
    if stove.mode != orders.mode.value:
        stove.cutback, stove.paced = Cutback(), False  # people may have moved the valves since
    if stove.mode != orders.mode.value or stove.charge.controller != before:
        stove.mode = orders.mode.value
        _start_from_measured(stove)


def _start_from_measured(stove: StoveState) -> None:
    stove.gas.command = stove.air.command = None
    stove.standing = Standing()


def _consult(
    setup: Setup, state: State, now: float, burners: dict[str, Burner]
) -> dict[str, dict[str, Advice]]:
    if setup.seeker:
        _contained(setup, state, SEEKER, setup.seeker.update, now, burners)
    advice = {}
    for name, controller in setup.controllers.items():
        given = _contained(setup, state, name, controller.advise, now, burners)
        advice[name] = given or dict.fromkeys(burners, BROKEN)
    return advice


def _contained(setup: Setup, state: State, owner: str, work: Callable[..., Any], *args: Any) -> Any:
    """One part's fault must not take the guard's cutback down with it. It starts afresh."""
    try:
        return work(state.memory(setup, owner), *args)
    except Exception:
        logger.exception("The %s failed on battery %s", owner, setup.site.battery.slug)
        del state.memories[owner]
        return None


def _conclude(
    setup: Setup,
    stove: StoveState,
    burner: Burner,
    orders: Orders,
    outcome: Outcome,
    write_at: float | None,
) -> None:
    if burner.seconds:
        stove.charge.choose(outcome.advice, orders.failover, burner.seconds)
        if stove.charge.controller != outcome.controller:
            outcome.controller = stove.charge.controller
            _start_from_measured(stove)
    outcome.ratio, outcome.ratio_bounds = burner.ratio, burner.ratio_bounds
    outcome.ratio_is_soft = burner.ratio is not None and stove.gauge.is_soft
    if orders.mode is Mode.OFF or stove.interlock:
        outcome.reason = stove.interlock or OFF
        moves.stand_still(setup, stove, burner, orders, outcome)
        return
    outcome.reason = _reason(outcome, orders)
    guard = moves.guard_of(setup, stove, burner, orders)
    if orders.mode is Mode.AUTO:
        moves.mind_paced_air(setup, stove, burner, outcome.controller)
    moves.plan(guard, stove, burner, orders, outcome)
    if write_at is not None and orders.mode is Mode.AUTO:
        moves.write_in_auto(guard, stove, outcome, write_at)
    elif write_at is not None and orders.mode is Mode.ADVISORY and orders.approved:
        moves.write_approved(guard, stove, outcome, orders.approved, write_at, burner.seconds)


def _reason(outcome: Outcome, orders: Orders) -> Phrase:
    if outcome.controller in outcome.advice:
        return outcome.advice[outcome.controller].reason
    if orders.main in outcome.advice:
        return NO_FALLBACK
    return say(
        "{controller} has not been commissioned for this battery: holding.", controller=orders.main
    )
