"""The socket. It only pushes: decisions are HTTP POSTs."""

import asyncio
from contextlib import AbstractContextManager
from typing import Any, Protocol

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import DatabaseError

from dashboard.live.admission import may_listen
from dashboard.live.hub import Mailbox, listening

RECHECK_SECONDS = 10
SUBSCRIBE_SECONDS = 5
NO_LONGER_ALLOWED = 4401
TRY_AGAIN_LATER = 1013


class Source(Protocol):
    """Fills a socket's mailbox."""

    subscribed: asyncio.Event


class RefusingConsumer(AsyncWebsocketConsumer):
    channel_layer_alias = "none"  # the hub subscribes once for all sockets

    async def connect(self) -> None:
        await self.close()


class BatteryConsumer(RefusingConsumer):
    serving: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        self.slug = self.scope["url_route"]["kwargs"]["slug"]
        if await self.allowed():
            self.serving = asyncio.create_task(self._serve())
        else:
            await super().connect()

    async def __call__(self, *args: Any) -> None:
        try:
            await super().__call__(*args)
        finally:
            if self.serving:
                self.serving.cancel()

    async def allowed(self) -> bool:
        return await database_sync_to_async(may_listen)(self.scope, self.slug)

    def listen(self, mailbox: Mailbox) -> AbstractContextManager[Source]:
        return listening(self.slug, mailbox)

    async def _serve(self) -> None:
        mailbox = Mailbox()
        with self.listen(mailbox) as feed:
            try:
                # Accept only once subscribed, so that nothing after the handshake is missed.
                await asyncio.wait_for(feed.subscribed.wait(), SUBSCRIBE_SECONDS)
                await self.accept()
                await self._push_while_allowed(mailbox)
            except (TimeoutError, DatabaseError):
                await self.close(TRY_AGAIN_LATER)

    async def _push_while_allowed(self, mailbox: Mailbox) -> None:
        pushing = asyncio.create_task(self._push(mailbox))
        try:
            await asyncio.sleep(RECHECK_SECONDS)
            while await self.allowed():
                await asyncio.sleep(RECHECK_SECONDS)
        finally:
            pushing.cancel()
        await self.close(NO_LONGER_ALLOWED)

    async def _push(self, mailbox: Mailbox) -> None:
        try:
            while True:
                await self.base_send({"type": "websocket.send", "text": await mailbox.take()})
        except OSError:  # the browser has gone, and its disconnect is on the way
            return
