import pytest

from stoveops.links import watch
from stoveops.links.base import Raw
from stoveops.links.config import parse_link
from stoveops.process.site import parse_site
from tests.links.sites import WRITABLE, scan_with, site_text, understood

TEXT = site_text(WRITABLE)
HEALTHY = {"S1.gas_valve": 500, "S1.phase": 1, "S1.remote": 4, "S1.ack": 0, "S1.result": 0}


class Watched:
    """With the default times: a poll every 3 s."""

    def __init__(self, first_beat=100):
        site = parse_site(TEXT)
        self.watch, self.now, self.first_beat = watch.Watch(parse_link(site), site), 0, first_beat
        self.poll()

    def poll(self, changes=None, jump=0):
        self.now += 3
        values = HEALTHY | {"S1.gas_pressure": 800 + self.now, "S1.air_pressure": 900}
        values["plc_heartbeat"] = (self.first_beat + self.now) % 10_000
        points, _ = understood(TEXT, scan_with(values | (changes or {})))
        self.watch.observe(points, self.now, 1e9 + self.now + jump)
        return self.watch.blocker("S1")


def test_writing_waits_until_the_heartbeat_has_been_seen_to_count():
    watched = Watched(first_beat=9990)
    assert "Waiting" in str(watched.watch.blocker("S1"))
    assert [watched.poll() for _ in range(5)] == [None] * 5  # past the counter's wrap


@pytest.mark.parametrize(
    ("stuck", "problem", "live"),
    [
        ({"plc_heartbeat": 103}, watch.HEARTBEAT_STOPPED, False),
        ({"S1.gas_pressure": 803}, watch.FROZEN, True),
    ],
)
def test_frozen_values_show_within_six_seconds_and_clear_by_themselves(stuck, problem, live):
    watched = Watched()
    watched.poll(stuck)
    assert watched.poll(stuck) == problem
    assert watched.watch.is_live(watched.now) is live
    assert watched.poll() is None


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"S1.remote": 3}, "does not grant remote"),
        ({"S1.remote": Raw(4, "stale")}, "S1.remote cannot be read"),
        ({"S1.phase": 7}, "state for S1 is bad"),
        ({"plc_heartbeat": Raw(problem="BadNodeIdUnknown")}, "BadNodeIdUnknown"),
        ({"plc_heartbeat": 1}, "restarted"),
    ],
)
def test_what_blocks_a_write(changes, cause):
    assert cause in str(Watched().poll(changes))


@pytest.mark.parametrize("jump", [3600, -3600])
def test_a_clock_jump_is_shown_for_a_while(jump):
    watched = Watched()
    assert [watched.poll(jump=jump) for _ in range(3)] == [watch.CLOCK_JUMPED] * 2 + [None]
