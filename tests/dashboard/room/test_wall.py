import pytest
from django.test import Client

from stoveops.alarms.annunciator import raise_momentary
from stoveops.alarms.catalogue import Kind, Point
from stoveops.alarms.models import Alarm
from stoveops.audit.models import AuditEntry
from stoveops.displays.models import Display
from stoveops.process.advice import say

DISPLAYS = "/wall/test/displays/"


@pytest.fixture
def link(room, engineer):
    room.client.force_login(engineer)
    return room.client.post(DISPLAYS, {"name": "North wall"}).context["link"]


@pytest.fixture
def wall(link):
    client = Client()
    assert client.post("/wall/pair/", {"link": link}).url == "/wall/"
    return client


def test_the_secret_is_shown_once_and_stored_nowhere(room, link, wall):
    address, secret = link.split("#")
    assert address == "http://testserver/wall/pair/"
    stored = [*Display.objects.values(), *AuditEntry.objects.values()]
    assert secret not in f"{stored} {room.html(DISPLAYS)} {wall.get('/wall/').text}"
    assert wall.cookies["stoveops_wall"]["httponly"]


def test_it_shows_values_advice_and_alarms_and_offers_nothing_to_press(room, wall):
    room.recommend()
    raise_momentary(room.battery, Point(Kind.UNCONFIRMED, "S2"), say("No answer."))
    page = wall.get("/wall/").text
    assert "<b>1290</b>" in page
    assert "Waiting for a supervisor" in page
    assert "S2 Move not confirmed" in wall.get("/wall/alarms/").json()["alarm-now"]
    assert wall.get("/wall/trend/").json()["stoves"]["S1"]["time"]
    assert "<form" not in page
    assert "<a href" not in page


def test_it_opens_nothing_else_and_cannot_act(room, wall):
    standing = room.recommend()
    for page in ("/", "/alarms/live/", "/audit/", DISPLAYS):
        assert wall.get(page).url.startswith("/accounts/login/")
    for action in (f"recommendations/{standing.pk}/approve", f"stoves/{room.control.pk}/mode"):
        assert wall.post(f"/batteries/test/{action}/").url.startswith("/accounts/login/")
    assert wall.post("/alarms/acknowledge/").url.startswith("/accounts/login/")
    assert not Alarm.objects.exclude(user="").exists()


def test_months_later_it_is_still_let_in_and_its_cookie_is_renewed(room, wall):
    assert wall.get("/wall/alarms/").cookies
    assert not wall.get("/wall/alarms/").cookies, "it is not written at every look"
    room.wait(90 * 86_400)
    assert wall.get("/wall/").cookies["stoveops_wall"]["max-age"] > 365 * 86_400
    assert Display.objects.get().seen_at == room.now


def test_once_revoked_it_says_so_and_its_link_is_dead(room, link, wall):
    room.client.post(f"{DISPLAYS}{Display.objects.get().pk}/revoke/")
    assert "has been revoked" in wall.get("/wall/", follow=True).text
    assert wall.get("/wall/trend/").status_code == 302
    assert "has been revoked" in Client().post("/wall/pair/", {"link": link}).text
    assert AuditEntry.objects.first().summary == "Revoked the wall display North wall."


def test_a_mistyped_link_is_explained(link):
    assert "all of it was copied" in Client().post("/wall/pair/", {"link": link[:-1]}).text


def test_only_an_engineer_adds_or_revokes_one(room, link, supervisor):
    room.client.force_login(supervisor)
    assert room.client.post(DISPLAYS, {"name": "Mine"}).status_code == 403
    assert room.client.post(f"{DISPLAYS}{Display.objects.get().pk}/revoke/").status_code == 403
