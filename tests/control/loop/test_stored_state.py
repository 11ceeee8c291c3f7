from datetime import timedelta

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct
from msgspec.structs import replace

from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import VERSION, State, decode, encode
from stoveops.control.loop.step import advance
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import drive
from tests.support.firing import demo_profile
from tests.support.rig import SITE, Rig, Scripted

ORDERS = dict.fromkeys(DEMO.site.battery.stoves, Orders(main="optimizer"))


@pytest.fixture(scope="module")
def samples():
    return list(drive(SimulatedBattery(DEMO, seed=3), hours=0.3))


def test_a_state_that_is_stored_at_every_tick_decides_as_one_kept_in_memory(samples):
    setup, kept, stored, writes = Setup(DEMO.site, demo_profile()), State(), State(), 0
    for sample in samples:
        stored = decode(setup, encode(stored))
        outcomes = advance(setup, stored, sample, ORDERS)
        assert outcomes == advance(setup, kept, sample, ORDERS)
        writes += any(outcome.write for outcome in outcomes.values())
    assert writes > 50


@pytest.mark.parametrize("age", [0, 3, 3600])
def test_a_repeated_or_late_sample_changes_nothing(age):
    rig = Rig().settled()
    before = encode(rig.state)
    rig.time -= timedelta(seconds=rig.period + age)
    assert advance(rig.setup, rig.state, rig.sample(gas_flow=30_000.0), {"S1": Orders()}) == {}
    assert encode(rig.state) == before


def test_a_new_profile_drops_what_was_learned_and_keeps_the_burns(samples):
    profile, state = demo_profile(), State()
    old = Setup(DEMO.site, profile)
    for sample in samples[:-1]:
        advance(old, state, sample, ORDERS)
    stoves = {name: replace(own, usual_ratio=0.6) for name, own in profile.stoves.items()}
    for setup in (Setup(DEMO.site, replace(profile, stoves=stoves)), Setup(DEMO.site)):
        loaded = decode(setup, encode(state))
        assert set(loaded.memories) == {"sensors"}
        assert loaded.stoves == state.stoves
        assert len(advance(setup, loaded, samples[-1], ORDERS)) == 3


def test_a_stove_that_the_profile_lacks_runs_on_its_neighbours_model(samples):
    profile = demo_profile()
    setup, state = Setup(DEMO.site, replace(profile, stoves={"S3": profile.stoves["S3"]})), State()
    moved = {
        stove
        for sample in samples
        for stove, outcome in advance(setup, state, sample, ORDERS).items()
        if outcome.write and outcome.controller == "optimizer"
    }
    assert moved - {"S3"}


def test_a_memory_of_another_model_version_or_shape_is_dropped():
    class Counted(Struct):
        count: int

    rig = Rig(controller := Scripted()).settled()
    stored = encode(rig.state)
    assert "rl" in decode(Setup(SITE, None, [controller]), stored).memories
    controller.memory_type = Counted
    assert "rl" not in decode(Setup(SITE, None, [controller]), stored).memories
    newer = Scripted()
    newer.version = "2"
    assert set(decode(Setup(SITE, None, [newer]), stored).memories) == {"sensors", "expert"}


def test_a_state_of_another_version_keeps_only_its_time():
    rig = Rig().settled()
    _, *rest = msgspec.msgpack.decode(encode(rig.state))
    assert decode(rig.setup, msgspec.msgpack.encode([VERSION + 1, *rest])) == State(rig.now)


@given(cut=st.integers(0, 600), tail=st.binary(max_size=20))
def test_a_damaged_state_loads_as_an_empty_one(cut, tail):
    rig = Rig()
    rig.run(30)
    stored = encode(rig.state)
    assert decode(rig.setup, stored[: min(cut, len(stored) - 30)] + tail).stoves == {}
