from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from stoveops.process.advice import Valves
from stoveops.process.signals import Phase, Reading, Sample
from stoveops.process.trial import Firing, Truth, run_trial
from stoveops.simulator.designs import DEMO


class ScriptedPlant:
    """One stove burns at 50 MW, losing 100 °C for ten minutes and 4 °C after. The blast sags."""

    site = DEMO.site

    def __init__(self, dome=1300.0):
        self.seconds, self.position, self.dome = 0, 50.0, dome

    def step(self):
        self.seconds += 3
        reading = Reading("S1", Phase.ON_GAS, gas_valve=self.position, air_valve=60.0)
        return Sample(datetime.fromtimestamp(self.seconds, UTC), [reading])

    def move(self, stove, valves):
        self.position = valves.gas

    def truth(self):
        loss = 100.0 if self.seconds < 600 else 4.0
        firing = Firing(self.seconds, loss, 50_000, 1_000, self.dome, 300.0, 0.6)
        return Truth({"S1": firing}, 1170.0 if self.seconds <= 2700 else 1150.0, 40_000)


def ordering(*positions):
    remaining = iter(positions)
    return lambda sample: {"S1": Valves(next(remaining, None))}


def test_the_score_adds_up_what_really_happened():
    score = run_trial(ScriptedPlant(), ordering(50.5, 50.5, 51.0, 50.0), hours=1)
    assert score.flame_loss == pytest.approx(4.0)
    assert score.unburnt == pytest.approx(2.0)
    assert (score.valve_travel, score.moves) == (2.0, 3)
    assert (score.fuel, score.blast_heat) == (180, 144)
    assert (score.blast_mean, score.blast_min, score.blast_short) == (1165, 1150, 25)
    assert score.breaches == {}


@pytest.mark.parametrize(
    ("positions", "breaches"),
    [
        ([52.0], {"valve_step_max": 1}),
        ([50 + step / 2 for step in range(1, 92)], {"gas_valve": 1}),
    ],
)
def test_moves_outside_the_limits_are_counted(positions, breaches):
    assert run_trial(ScriptedPlant(), ordering(*positions), hours=0.1).breaches == breaches


def test_a_run_of_allowed_steps_can_break_the_rate_limit():
    plant = ScriptedPlant()
    plant.site = replace(DEMO.site, limits=replace(DEMO.site.limits, valve_rate_max=5))
    score = run_trial(plant, ordering(*range(51, 58)), hours=0.1)
    assert score.breaches == {"valve_rate_max": 2}


def test_every_sample_over_the_dome_limit_is_counted():
    score = run_trial(ScriptedPlant(dome=1401.0), ordering(), hours=0.1)
    assert (score.breaches, score.dome_peak) == ({"dome_max": 120}, 1401)
