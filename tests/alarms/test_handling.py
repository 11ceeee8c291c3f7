import pytest
from django.core.exceptions import PermissionDenied

from stoveops.alarms import handling
from stoveops.alarms.catalogue import Kind, Point
from stoveops.audit.models import AuditEntry
from stoveops.control import equipment
from stoveops.control.models import ControlLoop
from stoveops.process.errors import InputError

DOME = Point(Kind.DOME, "S1")


def test_an_acknowledged_alarm_does_not_sound_again_as_it_clears(hot, operator):
    handling.acknowledge(hot.alarm(), 1, operator)
    hot.cool()
    assert (hot.alarm().state, len(hot.announced)) == ("normal", 1)
    assert AuditEntry.objects.get(action="alarm").user == "operator"


def test_an_acknowledgement_outlives_a_restart(hot, operator):
    handling.acknowledge(hot.alarm(), 1, operator)
    equipment.loaded.clear()
    ControlLoop.objects.update(state=b"", latest=b"")
    hot.feed(60, dome_temp=1405)
    assert (hot.alarm().state, len(hot.announced)) == ("acknowledged", 1)


def test_an_acknowledgement_is_of_the_announcement_that_was_seen(hot, operator):
    seen = hot.alarm()
    hot.cool()
    hot.heat()
    handling.acknowledge(seen, seen.announcements, operator)
    assert hot.alarm().state == "unacknowledged"


def test_a_shelved_alarm_is_silent_until_its_time_is_up(hot, supervisor):
    handling.shelve(hot.alarm(), 5, "Known", supervisor)
    handling.shelve(hot.alarm(), 11, "Taking longer", supervisor)
    hot.cool()
    hot.heat()
    hot.watch(3)
    assert (hot.alarm().state, len(hot.announced)) == ("shelved", 1)
    hot.feed(60, dome_temp=1405)
    hot.watch(3)
    assert (hot.alarm().state, hot.alarm().reason, len(hot.announced)) == ("unacknowledged", "", 2)


def test_an_alarm_can_be_taken_out_of_service_ahead_of_work(room, engineer):
    handling.remove_from_service(room.battery, DOME, "New thermocouple", engineer)
    room.heat()
    assert room.announced == []
    with pytest.raises(InputError, match="out of service"):
        handling.shelve(room.alarm(), 5, "Too", engineer)
    handling.restore_to_service(room.alarm(), engineer)
    assert room.announced == ["S1 Dome temperature high"]


def test_an_operator_cannot_hide_a_high_alarm_and_nobody_can_without_a_reason_or_an_end(
    hot, operator, supervisor
):
    with pytest.raises(PermissionDenied):
        handling.shelve(hot.alarm(), 5, "Noisy", operator)
    with pytest.raises(PermissionDenied):
        handling.remove_from_service(hot.battery, DOME, "Noisy", operator)
    for minutes, reason in [(5, " "), (0, "Noisy"), (721, "Noisy")]:
        with pytest.raises(InputError):
            handling.shelve(hot.alarm(), minutes, reason, supervisor)
    assert hot.alarm().state == "unacknowledged"
