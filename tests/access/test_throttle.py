from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.conf import settings
from django.db.models import F
from django.test import Client

from stoveops.audit.models import AuditEntry
from tests.support.people import PASSWORD, person

IN, WRONG, PAUSED = 302, 200, 429


@pytest.fixture(autouse=True)
def crew(db):
    person("li", "operator")
    person("wu", "operator")


def log_in(client, name, password=PASSWORD):
    return client.post("/accounts/login/", {"username": name, "password": password}).status_code


def mistype(client, name, times=settings.AXES_FAILURE_LIMIT):
    return [log_in(client, name, "wrong") for _ in range(times)]


def let_pass(time):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - time)


def test_only_the_mistyped_name_waits_and_only_there(client):
    assert mistype(client, "li") == [WRONG] * 4 + [PAUSED]
    assert log_in(client, "li") == PAUSED
    assert log_in(client, "wu") == IN
    assert log_in(Client(REMOTE_ADDR="127.0.0.2"), "li") == IN


def test_more_tries_do_not_lengthen_the_wait(client):
    mistype(client, "li")
    let_pass(settings.AXES_COOLOFF_TIME - timedelta(seconds=30))
    assert mistype(client, "li", 3) == [PAUSED] * 3
    let_pass(timedelta(seconds=31))
    assert log_in(client, "li") == IN


def test_another_browser_at_the_same_address_cannot_lock_a_console_out(client):
    log_in(client, "li")
    client.post("/accounts/logout/")
    office = Client()
    assert mistype(office, "li")[-1] == PAUSED
    assert log_in(client, "li") == IN
    assert log_in(office, "li") == PAUSED


def test_a_console_is_throttled_too_but_whoever_is_logged_in_stays_in(client):
    log_in(client, "li")
    assert mistype(client, "li")[-1] == PAUSED
    assert client.get("/audit/").status_code == 200


def test_a_login_forgets_the_slips_before_it(client):
    for _ in range(3):
        assert mistype(client, "li", 4) == [WRONG] * 4
        assert log_in(client, "li") == IN


def test_a_pause_is_audited_once_and_only_for_a_real_name(client):
    assert mistype(client, "li", 8)[-1] == mistype(client, "nobody", 8)[-1] == PAUSED
    (entry,) = AuditEntry.objects.filter(action="login")
    assert entry.summary.startswith("Paused logins as li")


@pytest.mark.parametrize("name", ["", "l\0i", "ß" * 150, "李" * 999])
def test_odd_names_and_an_unknown_address_are_only_wrong(name):
    assert log_in(Client(REMOTE_ADDR="unknown"), name) == WRONG
    assert all(len(it.username) <= 255 for it in AccessAttempt.objects.all())


def test_no_mistyped_password_is_stored(client):
    log_in(client, "li", "nearly my password")
    (attempt,) = AccessAttempt.objects.values()
    assert "nearly" not in str(attempt)
