from functools import reduce

from hypothesis import given
from hypothesis import strategies as st

from stoveops.alarms.life_cycle import SET_ASIDE, WAITING, Change, State, Status, after, announces

PLANT = (Change.RAISED, Change.CLEARED, Change.SUPPRESSED)
ANSWERS = (Change.ACKNOWLEDGED, Change.SHELVED, Change.REMOVED)


@given(st.lists(st.sampled_from(Change), max_size=40))
def test_no_order_of_events_hides_an_alarm_or_sounds_one_without_cause(changes):
    status, holds = Status(), False
    for change in changes:
        before, status = status, after(status, change)
        holds = change is Change.RAISED if change in PLANT else holds
        assert status.active == holds
        if status.state not in SET_ASIDE:
            assert holds == (status.state in (State.UNACKNOWLEDGED, State.ACKNOWLEDGED))
        if before.state in WAITING and change not in ANSWERS:
            assert status.state in WAITING
        if before.state in SET_ASIDE and change in PLANT:
            assert status.state is before.state
        if announces(before, status):
            assert change in (Change.RAISED, Change.UNSHELVED, Change.RESTORED)
        assert after(status, change) == status


def test_each_state_is_reached_as_the_standard_says():
    paths = {
        "raised": State.UNACKNOWLEDGED,
        "raised acknowledged": State.ACKNOWLEDGED,
        "raised acknowledged cleared": State.NORMAL,
        "raised cleared": State.RETURNED,
        "raised cleared acknowledged": State.NORMAL,
        "raised acknowledged suppressed": State.SUPPRESSED,
        "raised acknowledged shelved": State.SHELVED,
        "raised acknowledged shelved unshelved": State.UNACKNOWLEDGED,
        "raised shelved cleared unshelved": State.NORMAL,
        "shelved removed unshelved": State.OUT_OF_SERVICE,
        "removed raised restored": State.UNACKNOWLEDGED,
    }
    reached = {path: reduce(after, map(Change, path.split()), Status()).state for path in paths}
    assert reached == paths
