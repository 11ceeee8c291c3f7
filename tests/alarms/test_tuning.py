import pytest

from stoveops.alarms.catalogue import USUAL_TIMINGS
from stoveops.alarms.tuning import timings_of
from stoveops.audit.models import AuditEntry

DOME = "/alarms/test/catalogue/dome/"
USUAL = {"delay": 6, "clear_delay": 30, "deadband": 10, "reason": "It chatters"}


@pytest.fixture
def console(client, engineer):
    client.force_login(engineer)
    return client


def test_a_tuned_deadband_holds_the_alarm_and_is_audited(hot, console):
    page = console.post(DOME, USUAL | {"deadband": 40}, follow=True).text
    assert "40 °C" in page
    entry = AuditEntry.objects.first()
    assert (entry.user, entry.detail["before"]["deadband"]) == ("engineer", 10)
    assert entry.summary == "Tuned the alarm “Dome temperature high”. It chatters"

    hot.ramp("dome_temp", 1405, 1375)
    assert hot.alarm().active
    console.post(DOME, USUAL)
    hot.feed(60, dome_temp=1375.0)
    assert not hot.alarm().active


def test_the_watchdog_waits_out_a_tuned_delay(room, console):
    console.post("/alarms/test/catalogue/link/", USUAL | {"delay": 60})
    room.watch(45)
    assert room.announced == []
    room.watch(45)
    assert room.announced == ["Link lost"]


@pytest.mark.parametrize(
    "wrong", [{"delay": 61}, {"delay": -1}, {"delay": "nan"}, {"deadband": 51}, {"reason": " "}]
)
def test_tuning_cannot_hide_an_alarm(battery, console, wrong):
    assert "errorlist" in console.post(DOME, USUAL | {"clear_delay": 40} | wrong).text
    assert timings_of(battery) == USUAL_TIMINGS


def test_only_an_engineer_tunes(battery, client, supervisor):
    client.force_login(supervisor)
    assert DOME not in client.get("/alarms/test/catalogue/").text
    assert client.post(DOME, USUAL).status_code == 403
