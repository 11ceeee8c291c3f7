"""A short way through Django for the one request that plants send every few seconds.

The ordinary handler starts a thread for each request and crosses to it twice for each
middleware. A sample needs no session, language or page headers, so it skips them all.
"""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.core.handlers.exception import convert_exception_to_response
from django.db import OperationalError
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from dashboard.api.errors import explain
from stoveops.database import Database

SAMPLES_PATH = re.compile(r"/api/v1/batteries/[\w-]+/samples")
# A back-fill takes seconds, so it goes the ordinary way and holds none of these threads.
MAX_BODY_BYTES = 16_384
THREADS = 6
PATIENCE_SECONDS = 10  # or an outage would queue up hours of requests, each with its own timeout


class ExpressHandler(ASGIHandler):
    """Runs the same view as `ordinary`, to which it passes every other request."""

    def __init__(self, ordinary: Callable[..., Awaitable[None]]) -> None:
        super().__init__()
        self._ordinary = ordinary
        self._database = Database("samples", THREADS, PATIENCE_SECONDS)

    def load_middleware(self, is_async: bool = False) -> None:
        self._view_middleware = self._exception_middleware = []  # type: ignore[var-annotated]
        self._middleware_chain = convert_exception_to_response(self._get_response)  # type: ignore[attr-defined]

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if not _is_live_sample(scope):
            return await self._ordinary(scope, receive, send)
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return None
        with body:
            request, refusal = self.create_request(scope, body)
            response = refusal or await self._respond(request)  # type: ignore[arg-type]
        response["Content-Length"] = len(response.content)  # type: ignore[attr-defined]
        response["X-Content-Type-Options"] = "nosniff"
        return await self.send_response(response, send)

    async def _respond(self, request: HttpRequest) -> HttpResponseBase:
        _ = request.body  # read now: a thread that has outlasted our patience may still need it
        try:
            return await self._database.run(self.get_response, request)
        except OperationalError as error:
            return explain(request, error)


def _is_live_sample(scope: dict[str, Any]) -> bool:
    if scope["method"] != "POST" or not SAMPLES_PATH.fullmatch(scope["path"]):
        return False
    length = dict(scope["headers"]).get(b"content-length", b"")
    return length.isdigit() and int(length) <= MAX_BODY_BYTES
