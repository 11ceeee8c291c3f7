from django.db import connection
from django.test.utils import CaptureQueriesContext

from stoveops.access.models import Grant
from stoveops.alarms.annunciator import raise_momentary
from stoveops.alarms.catalogue import Kind, Point
from stoveops.alarms.models import Alarm
from stoveops.control.intake import receive
from stoveops.plant.sites import save_site
from stoveops.process.advice import say
from tests.support.shift import site_named, stretch


def add_battery(room, slug):
    battery = save_site(site_named(slug).replace("Test furnace", f"{slug} furnace"), "tests")
    receive(battery, stretch(room.now, 6))
    raise_momentary(battery, Point(Kind.UNCONFIRMED, "S2"), say("No answer."))
    return battery


def test_each_battery_shows_its_stoves_alarms_and_waiting_moves(room):
    room.recommend()
    add_battery(room, "west")
    first, second = room.text("/plant/").split("west furnace")
    assert "1180 °C" in first
    assert "S1 On gas 1290 250 Move waiting" in first
    assert "No alarms" in first
    assert "S2 Move not confirmed" in second


def test_a_battery_whose_readings_have_stopped_never_looks_well(room):
    room.recommend()
    room.wait(60)
    live = room.html("/plant/live/")
    assert "Not live" in live
    assert live.count('<tr class="stale"') == 3
    assert "Move waiting" not in live


def test_more_batteries_take_no_more_queries(room):
    room.feed(6)
    counts = []
    for slugs in ("a", "bcde"):
        for slug in slugs:
            add_battery(room, slug)
        with CaptureQueriesContext(connection) as queries:
            room.html("/plant/")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_someone_limited_to_one_battery_sees_and_answers_no_other(room, django_user_model):
    add_battery(room, "west")
    user = django_user_model.objects.create_user("east only")
    Grant.objects.create(user=user, battery=room.battery, role="operator")
    room.client.force_login(user)
    for page in ("/plant/", "/alarms/", "/alarms/live/?list", "/"):
        assert "west" not in room.html(page)
    alarm = Alarm.objects.get()
    assert room.client.get(f"/alarms/{alarm.pk}/").status_code == 404
    room.client.post("/alarms/acknowledge/", {"alarms": f"{alarm.pk}-{alarm.announcements}-0"})
    assert Alarm.objects.get().state == "unacknowledged"
