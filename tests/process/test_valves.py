import numpy as np
import pytest

from stoveops.process.valves import follow, installed_curve


def test_the_installed_curve_rises_from_shut_to_full_flow_and_is_not_a_line():
    shares = installed_curve(np.linspace(0, 100, 101), 1.8, 0.4)
    assert (shares[0], shares[-1]) == (0, pytest.approx(1))
    slopes = np.diff(shares)
    assert slopes.min() > 0
    assert slopes[50] > 1.5 * max(slopes[5], slopes[-1])


def test_a_reversal_is_lost_in_the_backlash():
    disc, path = 50.0, []
    for shaft in (52.0, 51.5, 51.0, 50.0):
        disc = follow(disc, shaft, slack=0.5)
        path.append(disc)
    assert path == pytest.approx([51.5, 51.5, 51.5, 50.5])
