import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.sensing import SensorMemory, Sensors
from stoveops.process.signals import SIGNALS, Phase, Reading
from stoveops.simulator.designs import DEMO
from tests.support.firing import demo_profile


def suspects(readings, profile=None):
    sensors, memory = Sensors(DEMO.site, profile), SensorMemory()
    checks = (sensors.check(memory, 3.0 * i, [r])["S1"] for i, r in enumerate(readings))
    return {signal for checked in checks for signal in checked.suspect}


@pytest.mark.parametrize("noise", [0, 0.1, 0.3, 0.6, 1.5])
def test_a_dome_logged_in_whole_degrees_may_rest_on_its_plateau(noise):
    dome = (
        1340 - 200 * np.exp(-np.arange(2200) / 40) + np.random.default_rng(1).normal(0, noise, 2200)
    )
    assert not suspects(Reading("S1", Phase.ON_GAS, dome_temp=v) for v in dome.round().tolist())


def test_a_regulated_pressure_may_never_change():
    assert not suspects([Reading("S1", Phase.ON_GAS, air_pressure=9.0)] * 2200)


def test_a_signal_is_missed_only_if_the_plant_has_it():
    bare = [Reading("S1", Phase.ON_GAS, 8.0, 9.0, 55.0, 60.0, 1300.0, 300.0)] * 5
    assert not suspects(bare)
    assert suspects(bare, demo_profile()) == {"gas_flow", "air_flow"}


@pytest.mark.parametrize(
    ("dome", "waste_gas", "shorted"),
    [(30.0, 300.0, {"dome_temp"}), (1300.0, 30.0, {"waste_gas_temp"}), (24.0, 26.0, set())],
)
def test_a_shorted_thermocouple_is_told_from_a_cold_stove(dome, waste_gas, shorted):
    reading = Reading("S1", Phase.BOTTLED, dome_temp=dome, waste_gas_temp=waste_gas)
    assert suspects([reading]) == shorted


any_reading = st.builds(
    Reading,
    st.just("S1"),
    st.sampled_from([None, *Phase, Phase.ON_GAS, Phase.ON_GAS]),
    *(st.none() | st.floats(signal.low, signal.high) for signal in SIGNALS.values()),
)


@given(st.lists(st.tuples(any_reading, st.sampled_from([0.1, 3, 59, 4000]), st.integers(1, 25))))
def test_any_possible_readings_give_finite_flows_and_hide_what_is_suspect(stretches):
    for profile in (None, demo_profile()):
        sensors, memory, now = Sensors(DEMO.site, profile), SensorMemory(), 0.0
        for reading, seconds, repeats in stretches:
            for _ in range(repeats):
                now += seconds
                checked = sensors.check(memory, now, [reading])["S1"]
                for flow in (checked.soft_gas_flow, checked.soft_air_flow):
                    assert flow is None or (math.isfinite(flow) and flow >= 0)
                assert all(getattr(checked.reading, name) is None for name in checked.suspect)
