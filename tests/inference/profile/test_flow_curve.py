import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.firing import demo_profile

valves, pressures = st.floats(1, 100), st.floats(0.1, 30)


@given(valves, pressures)
def test_the_curve_rises_and_inverts_far_beyond_the_range_seen(valve, pressure):
    curve = demo_profile().stoves["S1"].gas
    flow = curve.flow(valve, pressure)
    assert 0 < flow < curve.flow(valve + 0.1, pressure)
    assert curve.valve_for(flow, pressure) == pytest.approx(valve)
    assert curve.flows(np.array([valve]), np.array([pressure])) == pytest.approx([flow])


@given(valves, pressures, st.floats(0.8, 1.2))
def test_a_scaled_valve_scales_the_flow_at_any_pressure(valve, pressure, factor):
    curve = demo_profile().stoves["S1"].air
    moved = curve.flow(curve.scaled_valve(valve, factor), pressure)
    assert moved == pytest.approx(factor * curve.flow(valve, pressure))
