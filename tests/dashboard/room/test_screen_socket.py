import json

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.conf import settings
from django.utils import timezone

from dashboard.room import consumer
from stoveops.asgi import application
from stoveops.control.intake import receive
from tests.support.shift import sample_at

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def connect(battery, client, operator):
    client.force_login(operator)
    cookie = f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"

    async def connect(query="", cookie=cookie):
        headers = {"host": "localhost", "origin": "http://localhost", "cookie": cookie}
        scope = {
            "type": "websocket",
            "path": "/ws/batteries/test/screen/",
            "query_string": query.encode(),
            "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
        }
        socket = ApplicationCommunicator(application, scope)
        await socket.send_input({"type": "websocket.connect"})
        return socket if (await socket.receive_output(30))["type"] == "websocket.accept" else None

    return connect


async def frame_with(socket, words):
    while words not in (text := (await socket.receive_output(30))["text"]):
        pass
    return text


async def leave(*sockets):
    for socket in sockets:
        await socket.send_input({"type": "websocket.disconnect", "code": 1000})
        await socket.wait(30)


def test_viewers_of_one_screen_share_one_rendering(battery, connect):
    @async_to_sync
    async def watch():
        sockets = [await connect() for _ in range(5)]
        await sync_to_async(receive)(battery, [sample_at(timezone.now(), dome_temp=1234.0)])
        frames = [await frame_with(socket, "<b>1234</b>") for socket in sockets]
        await leave(*sockets)
        return frames

    first, *others = watch()
    assert all(frame is first for frame in others)
    assert not consumer._cameras


def test_each_viewer_is_sent_their_own_language(battery, connect):
    @async_to_sync
    async def watch():
        sockets = [await connect(), await connect("language=zh-hans")]
        await sync_to_async(receive)(battery, [sample_at(timezone.now(), dome_temp=1234.0)])
        frames = [await frame_with(socket, "<b>1234</b>") for socket in sockets]
        await leave(*sockets)
        return [str(json.loads(frame)) for frame in frames]

    english, chinese = watch()
    assert "Waste gas" in english and "废气温度" not in english
    assert "废气温度" in chinese and "Waste gas" not in chinese


def test_frames_go_on_through_silence_and_a_failed_rendering(connect, monkeypatch):
    render, failures = consumer.render_frame, [RuntimeError("once")]

    def fail_once(*arguments):
        if failures:
            raise failures.pop()
        return render(*arguments)

    monkeypatch.setattr(consumer, "render_frame", fail_once)
    monkeypatch.setattr(consumer, "HEARTBEAT_SECONDS", 0.01)

    @async_to_sync
    async def watch():
        socket = await connect("stove=S1")
        frames = [json.loads(await frame_with(socket, "")) for _ in range(2)]
        await leave(socket)
        return frames

    assert all("No live readings yet" in frame["html"] for frame in watch())
    assert not failures


@pytest.mark.parametrize(
    "asked", [{"cookie": ""}, *({"query": q} for q in ("stove=S9", "minutes=1", "language=xx"))]
)
def test_strangers_and_impossible_screens_are_refused(connect, asked):
    assert async_to_sync(connect)(**asked) is None
