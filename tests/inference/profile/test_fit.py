import msgspec
import numpy as np
import pytest

from inference.profile import Profile, fit_profile
from stoveops.process.errors import InputError
from stoveops.process.history import history_from_samples
from stoveops.process.signals import SIGNALS, Phase
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import drive
from tests.support.firing import demo_history, demo_profile

SITE = DEMO.site


@pytest.fixture(scope="module")
def unseen_burn():
    history = history_from_samples(drive(SimulatedBattery(DEMO, seed=2), hours=3))
    return max(history["S1"].runs(Phase.ON_GAS, 60), key=len).rows(slice(60, -30))


def soft_error(profile, burn, line="gas"):
    curve = getattr(profile.stoves["S1"], line)
    soft = curve.flows(burn[f"{line}_valve"], burn[f"{line}_pressure"])
    return np.log(soft / burn[f"{line}_flow"])


@pytest.mark.parametrize("line", ["gas", "air"])
def test_soft_flows_match_the_meters_on_a_burn_not_seen(unseen_burn, line):
    error = soft_error(demo_profile(), unseen_burn, line)
    assert abs(error.mean()) < 0.005
    assert error.std() < 0.015


def test_it_finds_how_the_plant_was_built():
    for name, stove in demo_profile().stoves.items():
        assert stove.usual_ratio == pytest.approx(DEMO.usual_ratios()[name], rel=0.04)
        assert stove.gas_valve.backlash == pytest.approx(DEMO.gas_valve.backlash, abs=0.2)
        assert stove.gas_valve.speed == pytest.approx(100 / DEMO.gas_valve.stroke_seconds, rel=0.1)
        assert stove.dome_lag == pytest.approx(DEMO.instruments.dome_lag_seconds, rel=0.5)
        assert stove.dome_dead_time == pytest.approx(DEMO.instruments.dome_dead_seconds, abs=6)
        assert stove.signals["dome_temp"].noise == pytest.approx(DEMO.instruments.temp_noise, 0.2)
        assert "flue_o2" not in stove.signals


def test_a_quarter_of_the_history_may_be_faulty(unseen_burn):
    history = demo_history()
    flow, count = history["S1"]["gas_flow"], len(history["S1"])
    flow[: count // 6] *= np.linspace(1, 0.7, count // 6)
    flow[count // 2 : count // 2 + 1000] = np.nanmax(flow)
    flow[-1000:] = 0
    flow[::50] *= 1.5
    history["S1"]["gas_pressure"][::7] = np.nan
    history["S1"] = history["S1"].rows(np.arange(count) % 5000 > 300)
    profile = fit_profile(SITE, history)
    assert abs(soft_error(profile, unseen_burn).mean()) < 0.015
    assert profile.stoves["S1"].signals["gas_flow"].still_seconds < 60


@pytest.mark.parametrize("absent", [["gas_flow", "air_flow"], ["gas_flow"], ["air_flow"]])
def test_without_meters_the_scale_is_relative(unseen_burn, absent):
    history = demo_history()
    for record in history.values():
        for signal in absent:
            record[signal][:] = np.nan
    profile = fit_profile(SITE, history)
    assert not profile.stoves["S1"].metered
    assert soft_error(profile, unseen_burn).std() < 0.025


@pytest.mark.parametrize("absent", [name for name in SIGNALS if name != "gas_valve"])
def test_any_other_signal_may_be_absent(absent):
    history = {"S1": demo_history()["S1"].rows(slice(6000))}
    history["S1"][absent][:] = np.nan
    profile = fit_profile(SITE, history)
    assert absent not in profile.stoves["S1"].signals
    assert msgspec.json.decode(msgspec.json.encode(profile), type=Profile) == profile  # so no NaN


def test_a_stove_with_no_history_borrows_from_its_neighbours(unseen_burn):
    history = demo_history()
    del history["S1"]
    profile = fit_profile(SITE, history)
    assert [stove.transferred for stove in profile.stoves.values()] == [True, False, False]
    error = soft_error(profile, unseen_burn)
    assert abs(error.mean()) < 0.08
    assert error.std() < 0.015


@pytest.mark.parametrize("rows", [0, 1, 300])
def test_too_little_history_is_refused(rows):
    history = {name: record.rows(slice(rows)) for name, record in demo_history().items()}
    with pytest.raises(InputError, match="30 minutes on gas"):
        fit_profile(SITE, history)


def test_a_damped_meter_is_not_taken_for_backlash():
    history = {"S1": demo_history()["S1"]}
    record, curve = history["S1"], demo_profile().stoves["S1"].gas
    kernel = np.exp(-np.arange(20) / 3)
    flow = curve.flows(record["gas_valve"], record["gas_pressure"])
    noise = np.random.default_rng(1).normal(1, 0.008, len(record))
    record["gas_flow"][:] = np.convolve(flow, kernel / kernel.sum())[: len(record)] * noise
    assert fit_profile(SITE, history).stoves["S1"].gas_valve.backlash == 0
