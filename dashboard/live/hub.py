"""One channel-layer subscription per battery in this process, shared by all its sockets."""

import asyncio
import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from channels.layers import get_channel_layer
from redis.exceptions import RedisError

from stoveops.control.broadcast import deliver_on, group_name

logger = logging.getLogger(__name__)

MAILBOX_MESSAGES = 64
RETRY_SECONDS = 1
# The event loop writes only at the end of a turn, so short turns let the first sockets go at once.
SOCKETS_A_TURN = 25


class Mailbox:
    """One socket's waiting messages. A slow reader loses its oldest, and delays nobody else."""

    def __init__(self) -> None:
        self._messages: deque[str] = deque(maxlen=MAILBOX_MESSAGES)
        self._filled = asyncio.Event()

    def put(self, text: str) -> None:
        self._messages.append(text)
        self._filled.set()

    async def take(self) -> str:
        while not self._messages:
            self._filled.clear()
            await self._filled.wait()
        return self._messages.popleft()


@dataclass
class Feed:
    slug: str
    mailboxes: set[Mailbox] = field(default_factory=set)
    subscribed: asyncio.Event = field(default_factory=asyncio.Event)

    def __post_init__(self) -> None:
        deliver_on(asyncio.get_running_loop())
        self.relay = asyncio.create_task(self._keep_relaying())

    async def _keep_relaying(self) -> None:
        while True:
            try:
                await self._relay()
            except (RedisError, OSError) as error:
                logger.warning("No live messages for %s: %s", self.slug, error)
                await asyncio.sleep(RETRY_SECONDS)

    async def _relay(self) -> None:
        layer = get_channel_layer()
        channel = await layer.new_channel()
        await layer.group_add(group_name(self.slug), channel)
        self.subscribed.set()
        try:
            while True:
                message = await layer.receive(channel)
                for count, mailbox in enumerate([*self.mailboxes], 1):
                    mailbox.put(message["text"])
                    if count % SOCKETS_A_TURN == 0:
                        await asyncio.sleep(0)
        finally:
            with suppress(RedisError, OSError):
                await layer.group_discard(group_name(self.slug), channel)


_feeds: dict[str, Feed] = {}


@contextmanager
def listening(slug: str, mailbox: Mailbox) -> Iterator[Feed]:
    if slug not in _feeds:
        _feeds[slug] = Feed(slug)
    feed = _feeds[slug]
    feed.mailboxes.add(mailbox)
    try:
        yield feed
    finally:
        feed.mailboxes.discard(mailbox)
        if not feed.mailboxes:
            _feeds.pop(slug).relay.cancel()
