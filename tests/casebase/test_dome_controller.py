from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from casebase.dome.case import NAMES, DomeSettings, Move
from casebase.dome.controller import CaseController
from casebase.dome.library import MoveLibrary
from casebase.models import DomeCase, Status
from casebase.service import dome_controller, record_dome_advice
from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import State, decode, encode
from stoveops.control.loop.step import advance
from stoveops.control.loop.trial import decider
from stoveops.process.site import parse_site
from stoveops.process.trial import run_trial
from stoveops.simulator.baselines import never_move
from stoveops.simulator.battery import SimulatedBattery
from tests.casebase.plants import recording
from tests.support.plant import SITE_FILE, sample

SITE = parse_site(SITE_FILE.replace("dome_target = 1350", "dome_target = 1285"))
CBR = Orders(main="cbr", failover=False)
LIGHT_OFF_SAMPLES = 25  # the loop moves nothing in the first minute that it sees of a burn
START = datetime(2026, 3, 14, tzinfo=UTC)

# The paper's Table 2: dome, waste gas, gas flow, air flow and gas pressure.
TABLE_2 = [
    (1284.5, 252.1, 20904, 10191, 5.06),
    (1284.2, 252.7, 21100, 9971, 5.13),
    (1283.8, 253.2, 21372, 9858, 5.20),
    (1283.0, 253.1, 21538, 9940, 5.21),
    (1283.0, 252.9, 20276, 10345, 5.01),
    (1283.7, 253.3, 20647, 9913, 5.05),
    (1282.8, 253.9, 21130, 9920, 5.08),
    (1283.2, 255.3, 20964, 9851, 5.09),
    (1283.9, 255.5, 20939, 9910, 5.08),
    (1284.8, 255.7, 20198, 9991, 5.09),
]


def case(problem, gas_step, air_step=0):
    return Move(
        stove="S1",
        values=dict(zip(NAMES, problem, strict=True)),
        gas_step=gas_step,
        air_step=air_step,
    )


# The paper lists the pressure ninth here, and sixth in its Table 1.
QUERY = case((22, 1283.0, -2.0, 253.1, 1.0, 5.21, 21538, 9940, 2.17, 51, 60), 0).values
PAPERS_CASE = case((22, 1283.1, -1.9, 265.9, 1.6, 5.27, 21683, 9824, 2.21, 52, 58), -3)
OTHERS = [
    case((25, 1282.0, -3.0, 255.0, 1.0, 4.60, 18500, 9900, 1.87, 50, 60), 2),
    case((70, 1291.0, 6.0, 310.0, 0.8, 5.10, 20500, 9950, 2.06, 50, 60), -1),
    case((10, 1255.0, -30.0, 230.0, 2.0, 5.20, 19800, 10000, 1.98, 47, 60), 1),
    case((95, 1280.0, -5.0, 350.0, 0.5, 5.80, 24000, 10400, 2.31, 55, 63), -2, 1),
]


def steer(moves, rows, site=SITE):
    """The gas valve at each row, and what cbr said, with the valve obeying every write."""
    setup = Setup(site, controllers=[CaseController(site, MoveLibrary(dict(enumerate(moves))))])
    stored, valve, valves, said = encode(State()), 51.0, [], []
    for number, row in enumerate([TABLE_2[0]] * LIGHT_OFF_SAMPLES + rows):
        names = ("dome_temp", "waste_gas_temp", "gas_flow", "air_flow", "gas_pressure")
        signals = dict(zip(names, row, strict=True))
        reading = sample(START + timedelta(seconds=3 * number), gas_valve=valve, **signals)
        state = decode(setup, stored)
        outcome = advance(setup, state, reading, {"S1": CBR})["S1"]
        stored = encode(state)
        valves.append(valve)
        said.append(outcome.advice["cbr"])
        valve = outcome.write.gas or valve
    return valves[LIGHT_OFF_SAMPLES:], said[LIGHT_OFF_SAMPLES:]


def test_the_papers_query_retrieves_its_case_from_among_others():
    assert (
        MoveLibrary(dict(enumerate([*OTHERS, PAPERS_CASE]))).similar("S1", QUERY).move
        is PAPERS_CASE
    )


def test_the_papers_example_closes_the_gas_valve_one_percent_a_sample():
    valves, said = steer([*OTHERS, PAPERS_CASE], TABLE_2)
    assert valves == pytest.approx([51, 51, 51, 51, 50, 49, 48, 48, 48, 48])
    assert "Case 4: gas -3.0%" in str(said[3].reason)


def test_with_no_similar_case_a_rule_tries_less_gas():
    valves, said = steer(OTHERS[2:3], TABLE_2[:5])
    assert valves[-1] < 51
    assert "No case fits" in str(said[3].reason)


def test_a_hot_dome_is_never_cooled_with_more_gas():
    hot = [(1295.0, *row[1:]) for row in TABLE_2[:5]]
    richer = replace(PAPERS_CASE, values=QUERY | {"dome": 1295, "dome_error": 10}, gas_step=3)
    valves, _ = steer([*OTHERS, richer], hot)
    assert valves[-1] < 51


def test_another_stoves_case_is_not_reused():
    assert MoveLibrary({1: PAPERS_CASE}, DomeSettings()).similar("S2", QUERY) is None


def test_in_closed_loop_it_keeps_up_with_the_expert():
    design = recording().design.with_dome_out_of_reach()
    site = design.site
    moves = [
        replace(
            move, values=move.values | {"dome_error": move.values["dome"] - site.limits.dome_target}
        )
        for move in recording().seeds.moves
    ]
    setup = Setup(site, controllers=[CaseController(site, MoveLibrary(dict(enumerate(moves))))])
    cbr, expert, idle = (
        run_trial(SimulatedBattery(design, seed=21), decide, hours=8)
        for decide in (decider(setup, CBR), decider(setup), never_move)
    )
    assert cbr.flame_loss < min(1.5 * expert.flame_loss, idle.flame_loss / 2)
    assert cbr.valve_travel < 1.5 * expert.valve_travel
    assert cbr.unburnt < expert.unburnt + 0.5


@pytest.mark.parametrize("followed", [True, False])
def test_judged_moves_are_counted_and_good_trials_become_candidates(seeded, followed):
    setup, state = Setup(seeded.site, controllers=[dome_controller(seeded)]), State()
    plant = SimulatedBattery(recording().design, seed=22)
    in_service = DomeCase.objects.count()
    for _ in range(1000):
        reading = plant.step()
        for name, outcome in advance(setup, state, reading, dict.fromkeys("ABC", CBR)).items():
            if followed and outcome.write:
                plant.move(name, outcome.write)
            detail = outcome.advice["cbr"].detail if "cbr" in outcome.advice else {}
            if detail.get("record"):
                record_dome_advice(seeded, seeded.stoves_by_name[name], 0, detail)
    assert DomeCase.objects.filter(status=Status.CANDIDATE, origin="learned").exists() == followed
    assert DomeCase.objects.filter(uses__gt=0).exists() == followed
    assert len(dome_controller(seeded).library.moves) == in_service
