from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from stoveops.alarms.catalogue import CATALOGUE, Kind, Point
from stoveops.alarms.gates import Sight, pass_through, past_limit
from stoveops.process.advice import say

DOME = Point(Kind.DOME, "S1")  # 6 s to raise, 30 s to clear, and a deadband of 10 °C
HOT = (say("hot"),)


def changes(sights):
    """For one sight every 3 s. A number is the excess over the limit."""
    gates = {}
    return [
        (3 * index, edge.change)
        for index, sight in enumerate(sights)
        for seen in [sight if isinstance(sight, Sight) else past_limit(sight, HOT)]
        for edge in pass_through(gates, 3000 * index, {DOME: seen})
    ]


def test_spikes_raise_nothing():
    assert changes([50, 50, -20] * 10) == []


def test_a_value_that_hovers_at_its_limit_alarms_once():
    assert changes([1, 1, 1, *[-9] * 12] * 4 + [-11] * 11) == [(6, "raised"), (210, "cleared")]


def test_a_failed_input_does_not_clear_its_alarm():
    assert changes([5, 5, 5, -20, *[Sight.UNKNOWN] * 50]) == [(6, "raised")]


def test_an_alarm_rests_outside_its_phase():
    sights = [5, 5, 5, Sight.OUT_OF_PHASE, Sight.OUT_OF_PHASE, 5, 5, 5]
    assert changes(sights) == [(6, "raised"), (9, "suppressed"), (15, "cleared"), (21, "raised")]


def test_a_clock_that_is_set_back_does_not_hold_an_alarm_up():
    gates = {}
    edges = [pass_through(gates, time_ms, {DOME: HOT}) for time_ms in (3_600_000, 0, 6000)]
    assert [len(found) for found in edges] == [0, 0, 1]


@given(st.lists(st.tuples(st.sampled_from([5, -5, -20, Sight.UNKNOWN]), st.integers(1, 14))))
def test_raises_and_clears_alternate_no_faster_than_their_delays(runs):
    found = changes([sight for sight, length in runs for _ in range(length)])
    definition = CATALOGUE[Kind.DOME]
    for (then, last), (now, change) in pairwise([(0, "cleared"), *found]):
        assert change != last
        assert now - then >= (definition.delay if change == "raised" else definition.clear_delay)
