"""Hand a battery's message to the web processes, from any thread."""

import asyncio
import logging
import threading
from concurrent.futures import Future
from functools import cache

from channels.layers import get_channel_layer
from django.conf import settings

logger = logging.getLogger(__name__)

# The in-memory layer only wakes its readers at once when used from their own event loop.
_readers_loop: asyncio.AbstractEventLoop | None = None


def group_name(slug: str) -> str:
    return f"battery.{slug}"


def deliver_on(loop: asyncio.AbstractEventLoop) -> None:
    global _readers_loop
    _readers_loop = loop


def broadcast(slug: str, text: str) -> None:
    """Returns at once. A lost message does no harm: browsers see the gap and fetch a snapshot."""
    loop = _readers_loop if settings.EMBEDDED else _redis_loop()
    if loop and loop.is_running():
        send = get_channel_layer().group_send(group_name(slug), {"type": "panel", "text": text})
        asyncio.run_coroutine_threadsafe(send, loop).add_done_callback(_log_failure)


@cache
def _redis_loop() -> asyncio.AbstractEventLoop:
    """One lasting loop, because `async_to_sync` would connect to Redis anew for each message."""
    loop = asyncio.new_event_loop()
    running = threading.Event()
    loop.call_soon(running.set)
    threading.Thread(target=loop.run_forever, name="broadcast", daemon=True).start()
    running.wait()
    return loop


def _log_failure(sent: Future[None]) -> None:
    if not sent.cancelled() and (error := sent.exception()):
        logger.warning("A live message was lost: %s", error)
