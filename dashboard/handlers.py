"""Django's last resorts: a refusal, a URL that nothing serves, an error that nothing caught."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from dashboard.api import errors
from dashboard.health import outages


@contextmanager
def _closing_connection() -> Iterator[None]:
    """Under ASGI these pages are made on a spare thread, whose connection Django never closes.

    Each such thread would keep one of the pool's for ever, alive or dead.
    """
    try:
        yield
    finally:
        if not connection.in_atomic_block:
            connection.close()


@_closing_connection()
def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return defaults.permission_denied(request, exception)


@_closing_connection()
def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(errors.PREFIX):
        return errors.refusal(404, errors.MEANINGS[404])
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if not isinstance(error, outages.ERRORS):
        return defaults.server_error(request)
    retrying = request.method == "GET"  # a browser would repeat a POST as a GET
    context = {"database": isinstance(error, outages.DATABASE_ERRORS), "retrying": retrying}
    # Without the request, whose user would have to be looked up.
    response = HttpResponse(render_to_string("health/unavailable.html", context), status=503)
    if retrying:
        response["Refresh"] = outages.RETRY_SECONDS
    return outages.report(request, error, response)
