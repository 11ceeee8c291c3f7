import random
from statistics import fmean, pstdev

import pytest
from msgspec.structs import replace

from inference.controllers.smoothing import Smoother
from stoveops.control.loop.orders import Mode, Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import State
from stoveops.control.loop.step import advance
from stoveops.control.loop.trial import decider
from stoveops.process.trial import run_trial
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.faults import Fault, FaultKind
from stoveops.simulator.recording import reference_expert
from tests.support.firing import demo_profile

UNCAPPED, SEED, HOURS = DEMO.with_dome_out_of_reach(), 21, 3
NO_METERS = Fault(FaultKind.NO_FLOW_METERS)
OPTIMIZER = Orders(main="optimizer", failover=False)


def plant(*faults):
    battery = SimulatedBattery(UNCAPPED, SEED)
    for fault in faults:
        battery.inject(fault)
    return battery


def ticks(battery, site, orders, hours):
    """Each burning stove's outcome, with the truth behind it."""
    setup, state = Setup(site, demo_profile()), State()
    for _ in range(round(hours * 1200)):
        outcomes = advance(setup, state, battery.step(), dict.fromkeys(site.battery.stoves, orders))
        for stove, firing in battery.truth().firing.items():
            battery.move(stove, outcomes[stove].write)
            yield outcomes[stove], firing


@pytest.fixture(scope="module")
def reference():
    return run_trial(plant(), reference_expert(UNCAPPED), HOURS)


def test_without_meters_it_beats_the_metered_reference_expert(reference):
    score = run_trial(
        plant(NO_METERS), decider(Setup(UNCAPPED.site, demo_profile()), OPTIMIZER), HOURS
    )
    assert score.flame_loss <= 0.4 * reference.flame_loss
    assert score.unburnt <= reference.unburnt + 0.5
    assert score.valve_travel <= 1.5 * reference.valve_travel
    assert not score.breaches


def test_the_default_arrangement_rides_out_drifting_meters(reference):
    decide = decider(Setup(UNCAPPED.site, demo_profile()))
    score = run_trial(plant(Fault(FaultKind.DRIFT)), decide, HOURS)
    assert score.flame_loss <= 1.2 * reference.flame_loss


def test_it_follows_an_upset_in_the_gas_and_leaves_the_air_alone():
    battery = plant(NO_METERS, Fault(FaultKind.LEAN_GAS, size=0.08))
    seen = list(ticks(battery, UNCAPPED.site, OPTIMIZER, hours=1))
    assert fmean(firing.flame_loss for _, firing in seen if firing.burn_seconds > 600) < 3
    assert all(outcome.write.air is None for outcome, _ in seen)


def test_it_holds_a_reachable_target_with_excess_air():
    target = 1320
    site = replace(DEMO.site, limits=replace(DEMO.site.limits, dome_target=target))
    late = [
        pair
        for pair in ticks(plant(NO_METERS), site, OPTIMIZER, 2)
        if "lean" in str(pair[0].reason)
    ]
    assert len(late) > 1000
    assert fmean(firing.dome_temp for _, firing in late) == pytest.approx(target, abs=5)
    assert fmean(outcome.ratio > firing.best_ratio for outcome, firing in late) > 0.95
    assert any(outcome.write.air for outcome, _ in late)


def test_in_advisory_its_proposals_lead_toward_the_best_ratio_without_probing():
    seen = ticks(plant(NO_METERS), UNCAPPED.site, replace(OPTIMIZER, mode=Mode.ADVISORY), hours=2)
    right = [
        ("More gas" in str(outcome.reason)) == (outcome.ratio > firing.best_ratio)
        for outcome, firing in seen
        if outcome.proposal and firing.burn_seconds > 600
    ]
    assert len(right) > 1000 and fmean(right) > 0.9


def test_with_an_open_thermocouple_it_stops_and_says_so():
    seen = list(ticks(plant(Fault(FaultKind.OPEN_THERMOCOUPLE)), UNCAPPED.site, OPTIMIZER, 0.2))
    assert not any(outcome.write for outcome, _ in seen)
    assert "optimising has stopped" in str(seen[-1][0].reason)


@pytest.mark.parametrize(("wander", "noise", "most"), [(0.001, 0.01, 0.005), (0.01, 0.0, 0.002)])
def test_the_smoother_removes_noise_and_keeps_wander(wander, noise, most):
    chance, smoother, level, errors = random.Random(0), Smoother(), 1.6, []
    for _ in range(3000):
        level += chance.gauss(0, wander)
        shown = level + chance.gauss(0, noise)
        errors.append(shown - smoother.noise_in(shown) - level)
    assert pstdev(errors[1000:]) < most
