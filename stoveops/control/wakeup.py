"""Tell the collector at once that a command waits. If the word is lost, its next poll finds it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import redis
import redis.asyncio
from django.conf import settings

CHANNEL = "stoveops.commands"
SEND_SECONDS = 0.5
RESUBSCRIBE_SECONDS = 1.0

_listeners: set[Callable[[int], object]] = set()


def wake(battery_id: int) -> None:
    """Safe from any thread."""
    for listener in list(_listeners):
        listener(battery_id)
    if not settings.EMBEDDED:
        with suppress(redis.RedisError):
            _publisher(settings.REDIS_URL).publish(CHANNEL, battery_id)


async def listen(on_wake: Callable[[int], None]) -> None:
    """Call `on_wake` on this event loop with each woken battery's id, until cancelled."""
    if not settings.EMBEDDED:
        while True:
            with suppress(redis.RedisError, OSError):
                await _subscribe(on_wake)
            await asyncio.sleep(RESUBSCRIBE_SECONDS)
    loop = asyncio.get_running_loop()

    def listener(battery_id: int) -> None:
        loop.call_soon_threadsafe(on_wake, battery_id)

    _listeners.add(listener)
    try:
        await asyncio.Future()
    finally:
        _listeners.discard(listener)


async def _subscribe(on_wake: Callable[[int], None]) -> None:
    client = redis.asyncio.from_url(settings.REDIS_URL, socket_timeout=None, socket_keepalive=True)
    async with client, client.pubsub(ignore_subscribe_messages=True) as subscription:
        await subscription.subscribe(CHANNEL)
        async for message in subscription.listen():
            on_wake(int(message["data"]))


@cache
def _publisher(url: str) -> redis.Redis:
    return redis.from_url(url, socket_timeout=SEND_SECONDS, socket_connect_timeout=SEND_SECONDS)
