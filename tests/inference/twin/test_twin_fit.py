from dataclasses import replace as with_fields

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from inference.profile import fit_profile
from inference.twin import Twin, TwinBattery, fit_twin
from stoveops.process.errors import InputError
from stoveops.process.trial import run_trial
from stoveops.simulator.baselines import never_move


def changed(history, change, *signals):
    return {
        name: with_fields(stove, signals=stove.signals | {s: change(stove[s]) for s in signals})
        for name, stove in history.items()
    }


def without(history, *signals):
    return changed(history, lambda column: np.full_like(column, np.nan), *signals)


def first(history, hours):
    return {name: s.between(0, s.time[0] + hours * 3600) for name, s in history.items()}


def fitted(site, history):
    return fit_twin(site, fit_profile(site, history), history)


def test_it_finds_what_the_plant_hides(design, twin):
    response, instruments = twin.response, design.instruments
    assert response.gain == pytest.approx(instruments.dome_sees_flame, rel=0.25)
    assert response.lag == pytest.approx(instruments.dome_lag_seconds, rel=0.25)
    assert response.dead_time == pytest.approx(instruments.dome_dead_seconds, abs=3)
    assert response.wander == pytest.approx(design.heating_value.spread, rel=0.35)
    for name, ratio in design.usual_ratios().items():
        assert twin.stoves[name].best_ratio == pytest.approx(ratio, rel=0.02)
        assert (twin.stoves[name].gas_preset, twin.stoves[name].air_preset) == (51, 60)
    assert twin.cycle_seconds == pytest.approx(150 * 60, rel=0.02)
    assert twin.quality.grade == "good"


def test_it_finds_the_peak_when_the_usual_ratio_is_wrong(design, profile, history, twin):
    lean = {n: replace(s, usual_ratio=1.06 * s.usual_ratio) for n, s in profile.stoves.items()}
    misled = fit_twin(design.site, replace(profile, stoves=lean), history)
    assert misled.stoves["A"].best_ratio == pytest.approx(twin.stoves["A"].best_ratio, rel=0.01)


def test_a_dome_that_ignores_the_ratio_is_graded_poor(design, profile, history):
    unrelated = changed(history, lambda column: np.roll(column, 400), "dome_temp")
    assert fit_twin(design.site, profile, first(unrelated, 12)).quality.grade == "poor"


def test_spikes_and_holes_in_the_dome_do_not_spoil_it(design, profile, history, twin):
    def spoil(column):
        luck = np.random.default_rng(0).random(len(column))
        return np.where(luck < 0.05, np.nan, column + 200 * (luck > 0.998))

    spoilt = fit_twin(design.site, profile, changed(history, spoil, "dome_temp"))
    assert spoilt.response.gain == pytest.approx(twin.response.gain, rel=0.15)
    assert spoilt.stoves["A"].best_ratio == pytest.approx(twin.stoves["A"].best_ratio, rel=0.01)


def test_it_survives_json_without_the_links_password(design, profile, history):
    site = replace(design.site, link={"password": "secret"})
    twin = fit_twin(site, profile, first(history, 6))
    stored = msgspec.json.encode(twin)
    assert b"secret" not in stored
    assert msgspec.json.decode(stored, type=Twin) == twin


@pytest.mark.parametrize(
    "missing",
    [("gas_flow", "air_flow"), ("air_pressure", "air_valve", "waste_gas_temp"), ("gas_pressure",)],
)
def test_a_signal_that_the_plant_lacks_is_lacking_in_its_twin(design, history, missing):
    plant = TwinBattery(fitted(design.site, without(first(history, 8), *missing)))
    reading = plant.step().readings[0]
    assert [getattr(reading, signal) for signal in missing] == [None] * len(missing)
    assert 0 < run_trial(plant, never_move, 0.2).flame_loss < 100


def test_a_stove_with_no_history_borrows_its_neighbours(design, history):
    twin = fitted(design.site, first({name: history[name] for name in "AB"}, 10))
    assert twin.stoves["C"].dome[-1] == pytest.approx(twin.stoves["A"].dome[-1], abs=25)
    assert 0 < run_trial(TwinBattery(twin), never_move, 0.2).flame_loss < 100


def test_poor_history_is_refused_with_its_cause(design, profile, history):
    with pytest.raises(InputError, match="3 burns recorded from light-off"):
        fit_twin(design.site, profile, first(history, 1.5))
    with pytest.raises(InputError, match="hour of dome temperatures"):
        fit_twin(design.site, profile, without(history, "dome_temp"))
