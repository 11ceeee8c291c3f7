"""What django-axes counts wrong passwords against: one name, from one place.

An address alone cannot tell a console from the office beside it behind one gateway. So a browser
keeps a signed note of who has logged in on it, and their tries there are counted apart.
"""

import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core import signing
from django.core.exceptions import ValidationError
from django.core.validators import validate_ipv46_address
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

CONSOLE_COOKIE = "stoveops_console"
REMEMBERED_FOR = timedelta(days=365)
STORED_CHARACTERS = 255  # the form takes a name of any length, but axes' column does not
REMEMBERED_NAMES = 40  # four crews and their reliefs, well within a cookie's 4 kB


def counted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    name = str((credentials or {}).get("username", "")).casefold()  # a directory ignores case
    console, names = _console(request)
    return f"{name} on console {console}" if name in names else name[:STORED_CHARACTERS]


def counted_address(request: HttpRequest) -> str | None:
    """The server has already put the client's address in place of a trusted proxy's."""
    address = request.META.get("REMOTE_ADDR", "")
    try:
        validate_ipv46_address(address)
    except ValidationError:  # a proxy may say "unknown", which PostgreSQL would not store
        return None
    return address


def remember_console(request: HttpRequest, response: HttpResponse, username: str) -> None:
    console, names = _console(request)
    newest_first = list(dict.fromkeys([username.casefold(), *names]))[:REMEMBERED_NAMES]
    note = [console or secrets.token_hex(8), newest_first]
    response.set_cookie(
        CONSOLE_COOKIE,
        signing.dumps(note, salt=CONSOLE_COOKIE, compress=True),
        max_age=REMEMBERED_FOR,
        path=reverse("login"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )


def _console(request: HttpRequest) -> tuple[str, list[str]]:
    try:
        return signing.loads(request.COOKIES.get(CONSOLE_COOKIE, ""), salt=CONSOLE_COOKIE)
    except signing.BadSignature:
        return "", []
