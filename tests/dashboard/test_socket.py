import asyncio
import json

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.utils import timezone

from dashboard.live import consumer, hub, patrol
from stoveops.access.tokens import issue_token
from stoveops.control.intake import receive
from tests.support.plant import sample
from tests.support.sockets import closing_code, is_accepted, open_socket

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def cookie(client, operator):
    client.force_login(operator)
    return f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"


def test_who_may_listen(battery, cookie):
    bearer = f"Bearer {issue_token(battery, 'screen', 'tests')}"

    def accepted(slug="test", **headers):
        return async_to_sync(is_accepted)(f"/ws/batteries/{slug}/", **headers)

    assert accepted(cookie=cookie, origin="http://localhost:8000")
    assert accepted(authorization=bearer)
    assert not accepted(origin="http://localhost:8000")
    assert not accepted(cookie=cookie)
    assert not accepted(cookie=cookie, origin="http://localhost:9000")
    assert not accepted(cookie=cookie, origin="http://a.example", host="a.example")
    assert not accepted(cookie=cookie, origin="http://localhost:8000", slug="none")
    assert not accepted(authorization=bearer, slug="other")
    assert not accepted(authorization="Bearer guess")


def test_a_sample_is_pushed_and_a_logout_closes_the_socket(battery, cookie, client, monkeypatch):
    monkeypatch.setattr(patrol, "RECHECK_SECONDS", 0.1)

    @async_to_sync
    async def listen():
        headers = {"cookie": cookie, "origin": "http://localhost:8000"}
        socket, _ = await open_socket("/ws/batteries/test/", **headers)
        await sync_to_async(receive)(battery, [sample(timezone.now(), dome_temp=1234.5)])
        first = json.loads((await socket.receive_output(30))["text"])
        await sync_to_async(client.logout)()
        return first, await closing_code(socket)

    first, code = listen()
    assert first["samples"][0]["readings"][0]["dome_temp"] == 1234.5
    assert code == consumer.NO_LONGER_ALLOWED


def test_a_stalled_reader_loses_its_oldest_messages():
    async def overflow():
        mailbox = hub.Mailbox()
        for number in range(hub.MAILBOX_MESSAGES + 10):
            mailbox.put(str(number))
        return await mailbox.take()

    assert asyncio.run(overflow()) == "10"
