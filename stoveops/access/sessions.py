"""Logins as the server sees them: outside a page's request, and when two requests race."""

from contextlib import suppress
from importlib import import_module
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.exceptions import SessionInterrupted
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest, HttpResponse


def user_of_session(session_key: str | None) -> Any:
    """An anonymous user, unless that session is logged in."""
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    return get_user(request)


class SharedConsoleSessionMiddleware(SessionMiddleware):
    """A screen polls while its user changes. The answer to the old login must not undo the new.

    So the cookie of a session that has ended is left alone. It opens nothing.
    """

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        with suppress(SessionInterrupted):
            super().process_response(request, response)
        cookie = response.cookies.get(settings.SESSION_COOKIE_NAME)
        if cookie is not None and not cookie.value:
            del response.cookies[settings.SESSION_COOKIE_NAME]
        return response
