import pytest

from stoveops.control.loop.approval import LESS_AIR, vet
from stoveops.control.loop.orders import Mode, Orders
from stoveops.process.advice import Valves
from stoveops.process.signals import Phase
from tests.support.rig import Rig, Scripted, site_with

NEAR_LIMITS = [("dome_temp", 1390, "dome"), ("waste_gas_temp", 396, "Waste gas")]


def idle(**orders):
    return Rig(Scripted(), main="rl", **orders).settled()


@pytest.mark.parametrize(("signal", "value", "word"), NEAR_LIMITS)
def test_firing_is_cut_gas_first_and_never_rich(signal, value, word):
    rig = idle(site=site_with(air_gas_ratio=(0.425, 0.575)))
    rig.warm(signal, value)
    for _ in range(100):
        outcome = rig.tick()
        assert 0.499 < rig.ratio < 0.58
    assert rig.writes[0].air is None and rig.gas < 45 and rig.air < 56
    assert outcome.cutback and word in str(outcome.limited) and not outcome.shed


def test_a_hot_dome_is_given_more_excess_air_than_the_default_bound():
    rig = idle()
    usual_lean = rig.tick().ratio_bounds[1]
    rig.warm("dome_temp", 1390)
    rig.run(300)
    assert 1.1 * usual_lean < rig.ratio < 1.41 * 0.5
    assert rig.warm("dome_temp", 1300)[-1].ratio_bounds[1] == pytest.approx(usual_lean, rel=0.02)


@pytest.mark.parametrize(("minutes_left", "cut"), [(30, True), (3, False)])
def test_rising_waste_gas_is_cut_early_unless_the_burn_ends_first(minutes_left, cut):
    rig = idle(period=15.0)
    rig.signals["waste_gas_temp"] = 360
    rig.run(60, phase=Phase.CHANGEOVER)
    rig.run(60 * (rig.setup.site.battery.on_gas_minutes - minutes_left - 10))
    for _ in range(40):
        rig.signals["waste_gas_temp"] += 0.4
        outcome = rig.tick()
    assert outcome.cutback == cut == (rig.gas < 54)


def test_it_overrules_a_controller_that_wants_more_gas():
    rig = Rig(controller := Scripted(), main="rl").settled()
    rig.warm("dome_temp", 1390)
    controller.target, before = Valves(gas=70), rig.gas
    rig.run(30)
    assert rig.gas < before


def test_it_works_with_no_controller_in_charge():
    rig = Rig()
    rig.signals["dome_temp"] = 1390
    outcome = rig.run(120, gas_flow=None, air_flow=None)[-1]
    assert outcome.controller is None and outcome.cutback and rig.gas < 52


def test_both_valves_are_given_back_once_the_stove_has_cooled():
    rig = Rig(Scripted(target=Valves(gas=55)), main="rl").settled()
    rig.warm("waste_gas_temp", 396)
    rig.run(120)
    assert rig.air < 55
    rig.warm("waste_gas_temp", 375)
    assert not rig.run(300)[-1].cutback
    assert (rig.gas, rig.air) == pytest.approx((55, 60), abs=0.5)


def test_easing_a_cut_adds_no_gas_that_the_controller_has_not_asked_for():
    rig = idle()
    rig.warm("waste_gas_temp", 396)
    rig.run(60)
    rig.warm("waste_gas_temp", 375)
    least = rig.gas
    rig.run(300)
    assert rig.gas <= least < 50


@pytest.mark.parametrize(("set_by_hand", "expected"), [(None, 60), (48.0, 48)])
def test_air_that_a_burn_ended_without_comes_back_in_the_next(set_by_hand, expected):
    rig = idle()
    rig.warm("waste_gas_temp", 396)
    rig.run(60)
    assert 52 < rig.air < 58
    rig.signals |= {"waste_gas_temp": 250, "gas_valve": 52.0, "air_valve": set_by_hand or rig.air}
    rig.run(600, phase=Phase.ON_BLAST)
    rig.run(200)
    assert rig.air == pytest.approx(expected, abs=0.5)


def test_noise_at_the_threshold_does_not_toggle_it():
    rig = idle()
    rig.warm("waste_gas_temp", 390)
    outcomes = [rig.tick(waste_gas_temp=390 + noise) for noise in (0.3, -0.6, -0.9) * 10]
    assert all(outcome.cutback for outcome in outcomes)


def test_two_minutes_over_the_limit_sheds():
    rig = idle()
    rig.warm("dome_temp", 1402)
    assert not rig.run(100)[-1].shed
    outcome = rig.run(30)[-1]
    assert outcome.shed and "local" in str(outcome.limited)


def test_it_sheds_too_when_an_interlock_keeps_it_from_cutting():
    rig = idle()
    rig.warm("dome_temp", 1402)
    assert rig.run(130, gas_valve=None)[-1].shed


def test_in_advisory_the_cut_is_proposed_and_not_made():
    rig = idle(mode=Mode.ADVISORY)
    rig.warm("dome_temp", 1402)
    outcome = rig.run(200)[-1]
    assert outcome.cutback and outcome.proposal.gas <= 52
    assert not rig.writes and not outcome.shed


def test_a_cut_from_before_a_change_of_mode_opens_no_valve():
    rig = idle(mode=Mode.ADVISORY)
    rig.warm("dome_temp", 1402)
    rig.run(200)
    rig.orders = Orders(mode=Mode.OFF, main="rl")
    rig.signals |= {"gas_valve": 45.0, "air_valve": 50.0}
    rig.warm("dome_temp", 1330)
    rig.orders = Orders(mode=Mode.AUTO, main="rl")
    assert not any(outcome.shed for outcome in rig.run(60))
    assert not rig.writes


def test_auto_on_a_hot_stove_tries_a_cut_before_it_sheds():
    rig = idle(mode=Mode.ADVISORY)
    rig.warm("dome_temp", 1402)
    rig.run(200)
    rig.orders = Orders(mode=Mode.AUTO, main="rl")
    assert not any(outcome.shed for outcome in rig.run(30))
    assert rig.gas < 53


def test_air_that_an_operator_adds_to_cool_the_dome_is_not_taken_back():
    rig = idle(mode=Mode.ADVISORY)
    rig.warm("dome_temp", 1378)
    rig.signals["air_valve"] = 63.0
    assert (rig.run(60)[-1].proposal.air or 63) > 62


def test_losing_the_sensor_over_the_limit_still_sheds():
    rig = idle()
    rig.warm("dome_temp", 1402)
    rig.run(30)
    assert rig.run(100, dome_temp=None)[-1].shed


def test_an_override_cannot_take_air_from_a_hot_dome():
    rig = idle(mode=Mode.ADVISORY)
    rig.warm("dome_temp", 1402)

    def refusal(target):
        return vet(rig.setup, rig.state, "S1", target, rig.state.time, override=True)

    assert refusal(Valves(air=57)) == LESS_AIR
    assert isinstance(refusal(Valves(gas=50, air=57)), Valves)
