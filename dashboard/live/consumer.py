"""The socket. It only pushes: decisions are HTTP POSTs."""

import asyncio
from contextlib import AbstractContextManager
from typing import Any, Protocol

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import Error as DatabaseError

from dashboard.live.admission import permit_to_listen
from dashboard.live.hub import Mailbox, listening
from dashboard.live.patrol import Ending, Permit, patrol

SUBSCRIBE_SECONDS = 5
NO_LONGER_ALLOWED = 4401
ROLES_CHANGED = 4403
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
        try:
            permit = await self.admit()
        except DatabaseError:
            permit = None
        if permit is None:
            await super().connect()
        else:
            self.serving = asyncio.create_task(self._serve(permit))

    async def __call__(self, *args: Any) -> None:
        try:
            await super().__call__(*args)
        finally:
            if self.serving:
                self.serving.cancel()

    async def admit(self) -> Permit | None:
        return await database_sync_to_async(permit_to_listen)(self.scope, self.slug)

    def listen(self, mailbox: Mailbox) -> AbstractContextManager[Source]:
        return listening(self.slug, mailbox)

    async def _serve(self, permit: Permit) -> None:
        mailbox = Mailbox()
        with self.listen(mailbox) as feed:
            try:
                # Accept only once subscribed, so that nothing after the handshake is missed.
                await asyncio.wait_for(feed.subscribed.wait(), SUBSCRIBE_SECONDS)
                await self.accept()
                await self.close(await self._push_while_allowed(mailbox, permit))
            except (TimeoutError, DatabaseError):
                await self.close(TRY_AGAIN_LATER)

    async def _push_while_allowed(self, mailbox: Mailbox, permit: Permit) -> int:
        """Gives the code to close with."""
        pushing = asyncio.create_task(self._push(mailbox))
        try:
            with patrol.watching(permit) as ended:
                ending = await ended
        finally:
            pushing.cancel()
        if ending is Ending.UNCHECKED:
            return TRY_AGAIN_LATER
        return NO_LONGER_ALLOWED if await self.admit() is None else ROLES_CHANGED

    async def _push(self, mailbox: Mailbox) -> None:
        try:
            while True:
                await self.base_send({"type": "websocket.send", "text": await mailbox.take()})
        except OSError:  # the browser has gone, and its disconnect is on the way
            return
