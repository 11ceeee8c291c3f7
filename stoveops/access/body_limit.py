"""Refuse a large request before it is read. Django would first spool all of it to disk."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any

import msgspec
from channels.db import database_sync_to_async
from django.conf import settings
from django.db import Error as DatabaseError
from django.http import parse_cookie

from stoveops.access.roles import Role, roles_anywhere
from stoveops.access.sessions import user_of_session
from stoveops.access.tokens import bearer_token
from stoveops.historian.limits import MAX_FILE_BYTES

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Headers = dict[bytes, bytes]

ANYONES_BYTES = 64 * 2**10  # holds any login form or live sample, so those need no look-up here
UPLOAD_BYTES = MAX_FILE_BYTES + 2**20  # with room for the form around the file


class Refusal(Exception):
    def __init__(self, status: HTTPStatus, detail: str) -> None:
        self.status, self.detail = status, detail

    async def answer(self, send: Send) -> None:
        body = msgspec.json.encode({"detail": self.detail})
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": self.status.value, "headers": headers})
        await send({"type": "http.response.body", "body": body})


class Allowance:
    """How much one request may send. Who sends it is looked up only once it proves large."""

    def __init__(self, headers: Headers) -> None:
        self._headers = headers
        self._limit: int | None = None

    async def require(self, size: int) -> None:
        if size <= ANYONES_BYTES:
            return
        try:
            self._limit = self._limit or await database_sync_to_async(self._look_up)()
        except DatabaseError:
            detail = "The database is unavailable, so nothing was stored. Send it again."
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, detail) from None
        if size > self._limit:
            detail = f"A request holds at most {self._limit // 2**20:,} MB. Send less at a time."
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)

    def counting(self, receive: Receive) -> Receive:
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            await self.require(received)
            return message

        return counted

    def _look_up(self) -> int:
        if bearer_token(self._header(b"authorization")):
            return settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        cookies = parse_cookie(self._header(b"cookie"))
        user = user_of_session(cookies.get(settings.SESSION_COOKIE_NAME))
        if not user.is_authenticated:
            raise Refusal(HTTPStatus.UNAUTHORIZED, "Log in, or send a valid token.")
        uploading = self._header(b"content-type").startswith("multipart/form-data")
        if uploading and Role.ENGINEER in roles_anywhere(user):
            return UPLOAD_BYTES
        return settings.DATA_UPLOAD_MAX_MEMORY_SIZE

    def _header(self, name: bytes) -> str:
        return self._headers.get(name, b"").decode("latin-1")


class BodyLimit:
    """Wraps an ASGI application that reads a body whole before it answers, as Django does."""

    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self._application = application

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        allowance = Allowance(headers)
        try:
            # The server has checked that a stated length is a number, and holds the body to it.
            await allowance.require(int(headers.get(b"content-length", 0)))
            if b"transfer-encoding" in headers:
                receive = allowance.counting(receive)
            await self._application(scope, receive, send)
        except Refusal as refusal:
            await refusal.answer(send)
