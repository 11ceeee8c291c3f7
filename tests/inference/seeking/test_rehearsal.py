import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.seeking import rehearse
from inference.seeking.flame import shortfall
from stoveops.simulator.designs import DEMO
from tests.support.firing import demo_history, demo_profile


def first_hours(hours):
    history = demo_history()
    return {name: r.between(r.time[0], r.time[0] + hours * 3600) for name, r in history.items()}


def test_it_finds_how_the_dome_answers_through_holes_in_the_history():
    history = first_hours(8)
    history["S1"]["dome_temp"][2000:2500] = math.nan
    dome, truth = rehearse(DEMO.site, demo_profile(), history).dome, DEMO.instruments
    assert dome.seen == pytest.approx(truth.dome_sees_flame, rel=0.3)
    assert dome.lag == pytest.approx(truth.dome_lag_seconds, rel=0.4)
    assert dome.delay == pytest.approx(truth.dome_dead_seconds, abs=4)


def test_too_short_a_history_teaches_nothing():
    assert rehearse(DEMO.site, demo_profile(), first_hours(1)).dome is None


@given(off=st.floats(-20, 20), width=st.floats(0.3, 10), doubt=st.floats(0, 9))
def test_the_flame_peaks_at_zero_and_its_derivatives_are_right(off, width, doubt):
    nudge = 1e-6
    loss, slope, by_width = shortfall(off, width, doubt)
    assert shortfall(0, width, 0)[:2] == pytest.approx((0, 0), abs=1e-9) and loss >= -1e-9
    assert (shortfall(off + nudge, width, doubt)[0] - loss) / nudge == pytest.approx(
        slope, abs=1e-3
    )
    wider = shortfall(off, width * math.exp(nudge), doubt)[0]
    assert (wider - loss) / nudge == pytest.approx(by_width, abs=1e-3)
