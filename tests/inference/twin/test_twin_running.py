import numpy as np
import pytest

from inference.twin import Burns, TwinBattery
from stoveops.process.advice import Valves
from stoveops.process.samples import clean_sample
from stoveops.process.signals import Phase
from stoveops.process.trial import run_trial
from stoveops.simulator.baselines import ReferenceExpert, never_move
from stoveops.simulator.battery import SimulatedBattery


def run(burns, steps, gas=None):
    for _ in range(steps):
        burns.step(None if gas is None else gas(burns))
    return burns


def toward(share_of_best):
    """A teacher that knows the best gas flow."""

    def gas(burns):
        short = share_of_best * burns.best_gas_flow / np.maximum(burns.gas.flow, 1) - 1
        return burns.gas.position + np.clip(20 * short, -1, 1)

    return gas


def settled(burns):
    return burns.lit & (burns.burn_seconds > 600)


def test_it_scores_the_baselines_as_its_plant_does(design, twin):
    def losses(plant):
        expert = ReferenceExpert(design.site, design.usual_ratios())
        return [run_trial(plant(), decide, 4).flame_loss for decide in (never_move, expert)]

    real = losses(lambda: SimulatedBattery(design, 3))
    assert losses(lambda: TwinBattery(twin, 3)) == pytest.approx(real, rel=0.4)


def test_its_samples_are_clean_and_go_through_the_cycle(twin):
    plant = TwinBattery(twin)
    samples = [plant.step() for _ in range(3100)]
    assert all(clean_sample(sample, twin.site) == sample for sample in samples[::20])
    phases = [sample.readings[0].phase for sample in samples[:3000]]
    assert phases.count(Phase.ON_GAS) * 3 == pytest.approx(90 * 60, rel=0.03)
    assert phases.count(Phase.ON_BLAST) * 3 == pytest.approx(50 * 60, rel=0.03)


def test_a_move_reaches_only_its_own_valve(twin):
    plant = TwinBattery(twin)
    stove = next(r.stove for r in plant.step().readings if r.phase is Phase.ON_GAS)
    plant.move(stove, Valves(gas=53))
    valves = {r.stove: (r.gas_valve, r.air_valve) for r in plant.step().readings if r.gas_valve}
    assert valves.pop(stove) == (53, 60)
    assert set(valves.values()) <= {(51, 60)}


def test_the_exposed_best_gas_flow_is_the_best(twin):
    rich, best, lean = (run(Burns(twin, 60), 200, toward(share)) for share in (1.06, 1, 0.94))
    where = settled(best)
    assert best.flame_loss[where].mean() < 2
    assert rich.flame_loss[where].mean() > lean.flame_loss[where].mean() > 10
    assert rich.unburnt[where].mean() > 3 * lean.unburnt[where].mean()
    assert best.dome[where].mean() > lean.dome[where].mean() + 5
    assert (best.best_dome - best.dome)[where].mean() < 4


def test_its_dome_is_as_hot_and_as_restless_as_the_plants(twin, history):
    burns = run(Burns(twin, 400, randomise=0), 300, toward(1))
    domes = burns.dome[settled(burns)]
    runs = (run for stove in history.values() for run in stove.runs(Phase.ON_GAS, 60))
    real = np.concatenate([run["dome_temp"][200:] for run in runs])
    assert domes.mean() == pytest.approx(real.mean(), abs=8)
    assert domes.std() == pytest.approx(real.std(), rel=0.3)


def test_randomised_copies_differ_in_how_they_are_built(twin):
    def presets(randomise):
        return Burns(twin, 50, randomise=randomise).gas.preset.std(axis=0)

    assert presets(0).max() < 1e-9
    assert presets(1).min() > 0.5


def test_a_seed_repeats_exactly(twin):
    first, again, other = (run(Burns(twin, 4, seed), 20).dome for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).all()
