"""The demo's battery must look like a 1,750 m³ furnace's, and be as hard to fire."""

import numpy as np
import pytest

from stoveops.process.history import PHASE_CODES
from stoveops.process.signals import Phase
from stoveops.process.trial import run_trial
from stoveops.simulator.baselines import never_move
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO, DESIGNS
from stoveops.simulator.faults import Fault, FaultKind
from stoveops.simulator.recording import record_history, reference_expert


@pytest.fixture(scope="module")
def history():
    return record_history(DEMO, seed=1, hours=15)


def whole(history, phase, stove="S1"):
    return history[stove].runs(phase, 60)[1:-1]


def test_the_cycle_is_108_minutes_on_gas_and_60_on_blast(history):
    for phase, minutes in ((Phase.ON_GAS, 108), (Phase.ON_BLAST, 61.5), (Phase.CHANGEOVER, 5.25)):
        lengths = [len(run) * 3 / 60 for run in whole(history, phase)]
        assert np.mean(lengths) == pytest.approx(minutes, rel=0.05)


def test_the_incoming_stove_blows_before_the_outgoing_one_stops(history):
    blowing = sum(stove.phase == PHASE_CODES[Phase.ON_BLAST] for stove in history.values())
    assert set(blowing) == {1, 2}


def test_a_burn_has_the_usual_flows_and_temperatures(history):
    for burn in whole(history, Phase.ON_GAS):
        settled = burn.rows(slice(200, None))
        assert np.mean(settled["gas_flow"]) == pytest.approx(57_000, rel=0.12)
        assert np.mean(settled["dome_temp"]) == pytest.approx(1340, abs=35)
        assert burn["dome_temp"][100] > burn["dome_temp"][0] + 20
        assert burn["waste_gas_temp"][10] == pytest.approx(235, abs=20)
        assert burn["waste_gas_temp"][-1] == pytest.approx(375, abs=35)
    assert 0.6 < DEMO.best_ratio < 0.66
    assert DEMO.fuel().heating_value == pytest.approx(3200, rel=0.01)


def test_the_gas_pressure_steps_up_when_a_stove_stops_burning(history):
    stove = history["S1"]
    ends = np.flatnonzero(np.diff((stove.phase == PHASE_CODES[Phase.ON_GAS]).astype(int)) < 0)
    steps = stove["gas_pressure"][ends + 12] - stove["gas_pressure"][ends]
    assert 1 < steps.mean() < 2
    assert np.median(stove["gas_pressure"]) == pytest.approx(8, abs=0.6)


def test_the_mixer_holds_the_blast_while_the_outlet_falls(history):
    for blow in whole(history, Phase.ON_BLAST):
        assert blow["blast_temp"][40:-40] == pytest.approx(1170, abs=2)
        assert blow["outlet_temp"][40] > blow["outlet_temp"][-40] + 40


def test_without_a_mixer_the_blast_falls_in_a_sawtooth():
    for blow in whole(record_history(DESIGNS["compact"], 1, hours=8), Phase.ON_BLAST, "A"):
        assert blow["blast_temp"][60] > blow["blast_temp"][-60] + 40


def test_the_baselines_lose_about_20_and_6_degrees_of_flame():
    still = run_trial(SimulatedBattery(DEMO, 1), never_move, 15)
    expert = run_trial(SimulatedBattery(DEMO, 1), reference_expert(DEMO), 15)
    assert 17 < still.flame_loss < 26
    assert 4.5 < expert.flame_loss < 7
    assert expert.unburnt < still.unburnt / 2


def test_the_reference_expert_follows_a_drifting_meter_into_rich_firing():
    battery = SimulatedBattery(DEMO, 1)
    battery.inject(Fault(FaultKind.DRIFT))
    assert run_trial(battery, reference_expert(DEMO), 6).flame_loss > 30


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_every_design_runs_within_its_limits_under_the_reference_expert(design):
    score = run_trial(SimulatedBattery(design, 2), reference_expert(design), 6)
    assert score.breaches == {}
    assert 3.5 < score.flame_loss < 9
    assert score.dome_peak < design.with_dome_out_of_reach().site.limits.dome_target - 100
