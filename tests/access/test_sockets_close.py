import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import OperationalError
from django.utils import timezone

from dashboard.live import patrol
from dashboard.live.admission import LoginPermit
from dashboard.live.consumer import NO_LONGER_ALLOWED, ROLES_CHANGED, TRY_AGAIN_LATER
from stoveops.access.people import parse_right, set_rights
from stoveops.access.tokens import find_token, issue_token, revoke_token
from tests.support.people import logged_in, person
from tests.support.sockets import as_browser, closing_code, open_socket

FEED, SCREEN = "/ws/batteries/test/", "/ws/batteries/test/screen/"


@pytest.fixture(autouse=True)
def _hurried(monkeypatch):
    monkeypatch.setattr(patrol, "RECHECK_SECONDS", 0.02)


@async_to_sync
async def code_after(change, address, **headers):
    socket, accepted = await open_socket(address, **headers)
    assert accepted
    await sync_to_async(change)()
    return await closing_code(socket)


def give(user, role):
    set_rights(user, [parse_right(role)], "tests")


def test_whatever_ends_a_login_closes_its_socket(transactional_db, other):
    changes = [
        (lambda: client.post("/accounts/logout/"), NO_LONGER_ALLOWED),
        (lambda: Session.objects.update(expire_date=timezone.now()), NO_LONGER_ALLOWED),
        (lambda: User.objects.update(is_active=False), NO_LONGER_ALLOWED),
        (lambda: User.objects.update(password="another"), NO_LONGER_ALLOWED),
        (lambda: user.delete(), NO_LONGER_ALLOWED),
        (lambda: give(user, "supervisor:other"), NO_LONGER_ALLOWED),
        (lambda: give(user, "viewer:test"), ROLES_CHANGED),
    ]
    for number, (change, code) in enumerate(changes):
        client = logged_in(user := person(f"user{number}", "supervisor:test"))
        assert code_after(change, (FEED, SCREEN)[number % 2], **as_browser(client)) == code, number


def test_revoking_a_token_closes_its_socket_and_no_other(transactional_db, battery):
    kept, revoked = (issue_token(battery, "feed", "tests", read_only=True) for _ in range(2))

    @async_to_sync
    async def revoke_in_turn():
        sockets = [await open_socket(FEED, authorization=f"Bearer {it}") for it in (revoked, kept)]
        for secret, (socket, _) in zip((revoked, kept), sockets, strict=True):
            assert await socket.receive_nothing(0.1)
            await sync_to_async(lambda it: revoke_token(find_token(it), "tests"))(secret)
            assert await closing_code(socket) == NO_LONGER_ALLOWED

    revoke_in_turn()


def test_a_socket_outlasts_a_short_outage_but_not_a_long_one(
    transactional_db, battery, monkeypatch
):
    def away(permits):
        raise OperationalError

    headers = as_browser(logged_in(person("li", "viewer")))
    monkeypatch.setattr(patrol, "_still_valid", away)

    @async_to_sync
    async def outlast():
        socket, _ = await open_socket(FEED, **headers)
        assert await socket.receive_nothing(0.1)
        monkeypatch.setattr(patrol, "UNCHECKED_SECONDS", 0.05)
        return await closing_code(socket)

    assert outlast() == TRY_AGAIN_LATER


def test_any_number_of_logins_is_rechecked_in_three_queries(battery, django_assert_num_queries):
    users = [person(f"user{number}", "operator:test") for number in range(5)]
    permits = [LoginPermit.of(logged_in(it).session.session_key, it, "test") for it in users]
    with django_assert_num_queries(3):
        assert LoginPermit.still_valid(permits) == permits
