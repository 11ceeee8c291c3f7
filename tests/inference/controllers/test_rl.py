"""The controller around the network, with linear networks whose choices are known."""

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from onnx import TensorProto, helper, numpy_helper

from inference.controllers.rl import RLController, RLMemory
from inference.policy.card import WINDOW, Action, Agreement, Network, PolicyCard, Variant
from inference.policy.envelope import RICHEST
from inference.policy.runtime import Policy
from stoveops.process.advice import HOLD, Burner, Peak, Valves
from stoveops.process.signals import Phase, Reading
from stoveops.simulator.designs import DEMO

SITE = DEMO.site
BEST = 0.6
CARD = PolicyCard(
    battery="demo",
    stoves=("S1", "S2", "S3"),
    period_seconds=3.0,
    variant=Variant.TWIN,
    network=Network.MLP,
    valve_step=0.5,
    ranges={"gas_pressure": (5, 11), "gas_valve": (0, 90), "dome_temp": (1000, 1450)},
    seed=0,
    steps=0,
    agreement=Agreement(0, 0, ()),
)


def linear_network(weights, bias):
    arrays = {"weights": weights.reshape(-1, 3), "bias": bias}
    graph = helper.make_graph(
        [
            helper.make_node("Flatten", ["window"], ["flat"]),
            helper.make_node("Gemm", ["flat", "weights", "bias"], ["q"]),
        ],
        "linear",
        [helper.make_tensor_value_info("window", TensorProto.FLOAT, (1, WINDOW, 5))],
        [helper.make_tensor_value_info("q", TensorProto.FLOAT, (1, 3))],
        [numpy_helper.from_array(np.float32(array), name) for name, array in arrays.items()],
    )
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 20)])


def always(action, site=SITE, **card):
    model = linear_network(np.zeros((WINDOW, 5, 3)), np.eye(3)[action])
    return RLController(site, Policy(replace(CARD, **card), model.SerializeToString()))


def burner(ratio=BEST, **signals):
    usual = {"gas_pressure": 8, "air_pressure": 9, "gas_valve": 50, "air_valve": 60}
    reading = Reading("S1", Phase.ON_GAS, **(usual | {"dome_temp": 1300} | signals))
    peak = Peak(BEST, BEST, 0.01)
    return Burner(reading, (), 900, True, 50_000, 50_000 * ratio, "rl", peak=peak, seconds=3)


def ask(controller, burner, memory=None, now=1000.0):
    return controller.advise(memory or RLMemory(), now, {"S1": burner})["S1"]


@pytest.mark.parametrize(
    ("action", "target"),
    [(Action.DECREASE, Valves(49.5)), (Action.HOLD, HOLD), (Action.INCREASE, Valves(50.5))],
)
def test_the_highest_q_value_steps_the_gas_valve(action, target):
    advice = ask(always(action), burner())
    assert (advice.target, advice.able) == (target, True)
    assert advice.detail["q"] == np.eye(3)[action].tolist()


@pytest.mark.parametrize(
    "card", [{"battery": "other"}, {"stoves": ("S1", "S2")}, {"period_seconds": 5.0}]
)
def test_a_model_for_another_plant_is_never_in_control(card):
    advice = ask(always(Action.INCREASE, **card), burner())
    assert (advice.target, advice.able) == (HOLD, False)
    assert "another plant" in str(advice.reason)


@pytest.mark.parametrize(
    ("situation", "cause"),
    [
        (burner(gas_pressure=12), "Gas pressure is 12.0 kPa, outside"),
        (burner(dome_temp=None), "Dome is missing"),
        (replace(burner(), peak=None), "seeker"),
        (replace(burner(), soft_gas_flow=None), "soft meters"),
        (burner(ratio=1.5 * BEST), "50% lean"),
    ],
)
def test_it_abstains_outside_its_training_and_says_why(situation, cause):
    advice = ask(always(Action.INCREASE), situation)
    assert (advice.target, advice.able) == (HOLD, False)
    assert cause in str(advice.reason)


@given(st.sampled_from(Action), st.floats(0.5, 1.2), st.floats(1200, 1400))
def test_no_network_can_run_rich_or_feed_a_hot_dome(action, share, dome):
    situation = burner(share * BEST, dome_temp=dome)
    move = (ask(always(action), situation).target.gas or 50) - 50
    if share < 1 - RICHEST - 1e-9:
        assert move < 0
    if move > 0:
        assert share - move * situation.gas_gain >= 1 - RICHEST - 1e-9
        assert dome <= SITE.limits.dome_target + 5


@pytest.mark.parametrize("variant", Variant)
def test_flow_meters_are_not_among_the_inputs(variant):
    model = linear_network(np.random.default_rng(0).normal(size=(WINDOW, 5, 3)), np.zeros(3))
    rl = RLController(SITE, Policy(replace(CARD, variant=variant), model.SerializeToString()))
    metered = replace(burner(gas_flow=9_000, air_flow=70_000), ratio=7.8)
    assert ask(rl, metered) == ask(rl, burner()) != ask(rl, burner(dome_temp=1301))


def test_the_papers_variant_waits_for_a_full_window():
    rl, memory = always(Action.DECREASE, variant=Variant.PAPER), RLMemory()
    moves = [bool(ask(rl, burner(), memory, 1000 + 3 * n).target) for n in range(WINDOW + 1)]
    assert moves == [False] * (WINDOW - 1) + [True] * 2


def test_a_window_survives_storage_but_not_a_gap_or_the_end_of_the_burn():
    rl, memory = always(Action.HOLD), RLMemory()
    for now in range(1000, 1090, 3):
        ask(rl, burner(), memory, now)
        memory = msgspec.msgpack.decode(msgspec.msgpack.encode(memory), type=RLMemory)
    assert len(memory.windows["S1"].records) == WINDOW
    ask(rl, burner(), memory, 2000)
    assert len(memory.windows["S1"].records) == 1
    rl.advise(memory, 2003, {})
    assert not memory.windows


def test_a_faster_feed_still_gets_one_step_in_three_seconds():
    site = replace(SITE, battery=replace(SITE.battery, sample_seconds=1.0))
    rl, memory, position = always(Action.DECREASE, site), RLMemory(), 50
    for second in range(9):
        position = ask(rl, burner(gas_valve=position), memory, 1000 + second).target.gas
    assert position == 48.5
