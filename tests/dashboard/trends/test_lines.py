"""Lines keep every extreme, and are never drawn across missing data."""

from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from dashboard.trends.lines import STEPS_MS, line_of_buckets, line_of_points
from stoveops.process.buckets import Buckets
from stoveops.process.site import parse_site
from tests.support.plant import SITE_FILE
from tests.support.steady import steady_history

SITE = parse_site(SITE_FILE)
DAY = steady_history(24)["S1"]


def segments(line):
    points = zip(line.x, line.y, strict=True)
    return [(a, b) for (a, y), (b, z) in pairwise(points) if not np.isnan(y + z)]


def line_of(history, step_ms, signal="dome_temp"):
    buckets = Buckets.of_history(history, SITE).widened(step_ms, by_phase=False)
    return line_of_buckets(buckets, signal, step_ms, SITE)


@settings(max_examples=60)
@given(
    step_ms=st.sampled_from(STEPS_MS[:7]),
    first=st.integers(500, 1500),
    steps=st.floats(0.6, 3),
    only_the_sensor=st.booleans(),
)
def test_an_outage_of_over_half_a_step_breaks_the_line(step_ms, first, steps, only_the_sensor):
    lost = np.zeros(len(DAY), bool)
    lost[first : first + max(round(steps * step_ms / 30_000) + 1, 4)] = True
    history = DAY.rows(~lost | only_the_sensor)
    history["dome_temp"][lost[~lost | only_the_sensor]] = np.nan
    line = line_of(history, step_ms)
    began, ended = DAY.time[lost][[0, -1]] * 1000
    whole = set(segments(line_of(DAY, step_ms)))
    broken = whole - set(segments(line))
    assert any(a <= ended and b >= began for a, b in broken)
    assert all(began - 2 * step_ms <= a <= ended + step_ms for a, _ in broken)
    assert np.nanmax(line.high) == line.summary[2] == np.nanmax(history["dome_temp"])
    assert np.nanmin(line.low) == line.summary[0] == np.nanmin(history["dome_temp"])


def test_whole_readings_make_one_line_even_with_a_part_of_a_bucket_at_each_end():
    for step_ms in STEPS_MS:
        assert not np.isnan(line_of(DAY.rows(slice(100, -110)), step_ms).y).any()


def test_the_blast_has_a_line_for_each_blow():
    line = line_of(DAY, STEPS_MS[2], "blast_temp")
    assert max(b - a for a, b in segments(line)) == STEPS_MS[2]
    assert np.diff(np.isnan(line.y), prepend=True, append=True).sum() == 2 * 9


def test_readings_break_at_a_bad_value_and_at_a_short_silence():
    times = np.array([0, 3, 6, 9, 12, 15, 45, 48]) * 1000
    line = line_of_points(times, np.array([1, 2, np.nan, 4, 5, 6, 7, 8.0]), "dome_temp", SITE)
    assert segments(line) == [(0, 3000), (9000, 12_000), (12_000, 15_000), (45_000, 48_000)]
    assert line.summary == (1, 33 / 7, 8)
