from datetime import timedelta

import pytest

from stoveops.control.loop.orders import Mode
from stoveops.control.loop.step import advance
from stoveops.process.advice import HOLD, Valves
from stoveops.process.signals import Phase
from tests.support.rig import Rig, Scripted


def eager(**options):
    return Rig(Scripted(target=Valves(gas=52.0)), main="rl", **options)


def test_auto_steps_to_the_target_and_stops():
    rig = eager().settled()
    rig.run(60)
    assert [write.gas for write in rig.writes] == [54, 53, 52]


@pytest.mark.parametrize("mode", [Mode.OFF, Mode.SHADOW, Mode.ADVISORY])
def test_no_other_mode_writes_unasked(mode):
    outcomes = eager(mode=mode).run(300)
    assert not any(outcome.write for outcome in outcomes)
    assert outcomes[-1].proposal == (HOLD if mode is Mode.OFF else Valves(gas=52.0))


@pytest.mark.parametrize("mode", [Mode.OFF, Mode.SHADOW])
def test_an_approval_counts_only_in_advisory(mode):
    rig = eager(mode=mode, approved=Valves(gas=52.0))
    rig.run(300)
    assert not rig.writes


def test_a_stove_without_orders_is_never_moved():
    rig = eager().settled()
    assert not advance(rig.setup, rig.state, rig.sample(), {})["S1"].write


def test_stale_samples_are_learned_from_but_never_written():
    rig = eager()
    outcomes = rig.run(300, fresh=False)
    assert outcomes[-1].proposal and not rig.writes
    assert rig.tick().write


@pytest.mark.parametrize("period", [1, 3, 10, 30])
def test_nothing_is_written_until_a_minute_after_light_off(period):
    rig = eager(period=period)
    assert not any(outcome.write for outcome in rig.run(90, phase=Phase.ON_BLAST))
    lighting = rig.run(60)
    assert not rig.writes and "just been lit" in str(lighting[-1].reason)
    assert rig.tick().write


def test_after_a_gap_the_burn_counts_as_just_joined():
    rig = eager().settled()
    rig.time += timedelta(minutes=5)
    joined = rig.run(60)
    assert not rig.writes and "joined midway" in str(joined[-1].reason)
    assert rig.tick().write


def test_a_few_lost_samples_or_unknown_phases_do_not_end_the_burn():
    rig = eager().settled()
    rig.time += timedelta(seconds=20)
    assert not rig.tick(phase=None).write
    assert rig.tick().write


@pytest.mark.parametrize(
    ("shown", "words"),
    [
        ({"gas_valve": None}, "gas valve's position"),
        ({"dome_temp": None}, "optimising has stopped"),
        ({"waste_gas_temp": None}, "waste-gas temperature"),
        ({"gas_pressure": None}, "gas pressure"),
    ],
)
def test_a_bad_input_holds_the_valves_and_is_named(shown, words):
    rig = eager().settled()
    outcomes = rig.run(30, **shown)
    assert not rig.writes and not outcomes[-1].proposal
    assert words in str(outcomes[-1].reason)


def test_low_gas_pressure_holds_the_valves_and_is_named():
    rig = eager().settled()
    rig.signals["gas_pressure"] = 1.5
    outcomes = rig.run(30)
    assert not rig.writes and not outcomes[-1].proposal
    assert "below its minimum" in str(outcomes[-1].reason)


def test_a_plant_that_never_had_a_waste_gas_tag_is_still_controlled():
    rig = eager()
    rig.run(120, waste_gas_temp=None)
    assert rig.gas == 52


def test_small_moves_get_through_backlash():
    controller = Scripted()
    rig = Rig(controller, main="rl", slack=0.5).settled()
    for target in (55.4, 55.0, 54.6, 55.0):
        controller.target = Valves(gas=target)
        rig.run(60)
        assert rig.gas == pytest.approx(target, abs=0.1)
