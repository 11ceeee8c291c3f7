"""What the banner's request, which every open page makes, does for the page's login."""

import re

import pytest
from django.conf import settings

from stoveops.access.models import Grant


def test_a_login_never_runs_out_under_an_open_page(room):
    for _ in range(5):
        room.wait(settings.SESSION_COOKIE_AGE / 2)
        room.html("/alarms/live/")
    room.wait(settings.SESSION_COOKIE_AGE + 1)
    assert room.client.get("/alarms/live/").status_code == 302


@pytest.mark.parametrize("change", ["user", "roles"])
def test_a_page_is_told_when_its_user_or_their_roles_change(room, operator, supervisor, change):
    on_page = re.search(r'data-login="(\w+)" data-release="(\w+)"', room.html("/audit/")).groups()
    told = room.client.get("/alarms/live/")
    assert (told["StoveOps-Login"], told["StoveOps-Release"]) == on_page
    if change == "user":
        room.client.force_login(supervisor)
    else:
        Grant.objects.create(user=operator, battery=room.battery, role="supervisor")
    assert room.client.get("/alarms/live/")["StoveOps-Login"] != on_page[0]


def test_admin_carries_the_alarm_banner(room, engineer):
    room.client.force_login(engineer)
    assert "No alarms" in room.html("/admin/")
