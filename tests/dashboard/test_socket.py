import asyncio
import json

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.conf import settings
from django.utils import timezone

from dashboard.live import consumer, hub, patrol
from stoveops.access.tokens import issue_token
from stoveops.asgi import application
from stoveops.control.intake import receive
from tests.support.plant import sample

pytestmark = pytest.mark.django_db(transaction=True)


async def open_socket(slug="test", **headers):
    headers = {"host": "localhost:8000", **headers}
    scope = {
        "type": "websocket",
        "path": f"/ws/batteries/{slug}/",
        "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
    }
    socket = ApplicationCommunicator(application, scope)
    await socket.send_input({"type": "websocket.connect"})
    return socket, (await socket.receive_output(30))["type"] == "websocket.accept"


async def leave(socket):
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(30)


@pytest.fixture
def cookie(client, operator):
    client.force_login(operator)
    return f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"


def test_who_may_listen(battery, cookie):
    bearer = f"Bearer {issue_token(battery, 'screen', 'tests')}"

    @async_to_sync
    async def accepted(**headers):
        socket, accepted = await open_socket(**headers)
        await leave(socket)
        return accepted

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
        socket, _ = await open_socket(cookie=cookie, origin="http://localhost:8000")
        await sync_to_async(receive)(battery, [sample(timezone.now(), dome_temp=1234.5)])
        first = json.loads((await socket.receive_output(30))["text"])
        await sync_to_async(client.logout)()
        while (last := await socket.receive_output(30))["type"] != "websocket.close":
            pass
        await leave(socket)
        return first, last

    first, last = listen()
    assert first["samples"][0]["readings"][0]["dome_temp"] == 1234.5
    assert last["code"] == consumer.NO_LONGER_ALLOWED


def test_a_stalled_reader_loses_its_oldest_messages():
    async def overflow():
        mailbox = hub.Mailbox()
        for number in range(hub.MAILBOX_MESSAGES + 10):
            mailbox.put(str(number))
        return await mailbox.take()

    assert asyncio.run(overflow()) == "10"
