import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ncx2

from stoveops.process.checkerwork import Checkerwork

STACK = Checkerwork(capacity=2e6, conductance=400.0, rated_stream=40.0)


def worst_error(layers, seconds):
    """Against Schumann's exact solution for a hot stream entering a cold bed."""
    bricks = [0.0] * layers
    times = np.arange(seconds / 2, 80_000, seconds)
    outlet = [STACK.exchange(bricks, 1000.0, 40.0, 0.0, seconds) for _ in times]
    length, age = STACK.conductance / 40.0, times * STACK.conductance / STACK.capacity
    return np.abs(outlet - 1000 * ncx2.sf(2 * length, 2, 2 * age)).max()


def test_the_outlet_converges_on_the_exact_solution_at_second_order():
    coarse, fine = worst_error(12, 400.0), worst_error(24, 200.0)
    assert fine < 1.0
    assert coarse / fine > 3.5


@given(
    st.lists(st.floats(20, 1500), min_size=1, max_size=30),
    st.floats(20, 1500),
    st.floats(0.01, 200),
    st.floats(0.1, 300),
)
def test_the_bricks_gain_what_the_gas_loses(layers, inlet, a, seconds):
    b, before = a * 1.5e-4, STACK.stored_heat(layers)
    low, high = min(*layers, inlet), max(*layers, inlet)
    outlet = STACK.exchange(layers, inlet, a, b, seconds)
    lost = seconds * ((a + b * inlet) * inlet - (a + b * outlet) * outlet)
    assert STACK.stored_heat(layers) - before == pytest.approx(lost, abs=0.01)
    assert all(low - 1e-6 <= temp <= high + 1e-6 for temp in (*layers, outlet))
