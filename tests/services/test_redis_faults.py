"""A Redis that hangs, and one that has nothing to say for a while. The drill kills it."""

import asyncio
import runpy
import socket
from datetime import UTC, datetime

import httpx
import msgspec
from channels.layers import get_channel_layer

from dashboard.live.hub import Mailbox, listening
from stoveops.control.broadcast import group_name
from stoveops.settings import services
from tests.support.plant import SITE_FILE, sample

IDLE_SECONDS = 5.5  # redis-py gives up a read after 5 s, which drops the core layer's listeners


def test_a_sample_is_stored_although_redis_hangs(embedded):
    embedded.load_site(SITE_FILE)
    headers = {"Authorization": f"Bearer {embedded.run('create_token', '--battery', 'test')}"}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        embedded.env["REDIS_URL"] = f"redis://127.0.0.1:{silent.getsockname()[1]}"
        with embedded.serving() as url:
            body = msgspec.json.encode(sample(datetime.now(UTC)))
            address = f"{url}/api/v1/batteries/test/samples"
            assert httpx.post(address, content=body, headers=headers, timeout=45).json()["new"] == 1


def test_an_idle_feed_keeps_its_subscription(redis_url, settings, monkeypatch, caplog):
    monkeypatch.setenv("REDIS_URL", redis_url)
    settings.CHANNEL_LAYERS = runpy.run_path(services.__file__)["CHANNEL_LAYERS"]

    async def hear_after_a_silence():
        with listening("test", mailbox := Mailbox()) as feed:
            await feed.subscribed.wait()
            await asyncio.sleep(IDLE_SECONDS)
            await get_channel_layer().group_send(group_name("test"), {"text": "news"})
            return await asyncio.wait_for(mailbox.take(), 30)

    assert asyncio.run(hear_after_a_silence()) == "news"
    assert "No live messages" not in caplog.text
