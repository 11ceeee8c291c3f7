"""What tells an open page that it is out of date. static/js/session.js acts on it."""

import hashlib
from functools import cache
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from stoveops.access.roles import rights_of

TEMPLATES = Path(__file__).parent.parent / "templates"
MARK_LENGTH = 16
RELEASE_HEADER = "StoveOps-Release"


def marks(request: HttpRequest) -> dict[str, str]:
    """As the headers of an answer."""
    return {"StoveOps-Login": login_mark(request), RELEASE_HEADER: release_mark()}


def login_mark(request: HttpRequest) -> str:
    """Changes at each login, which gives the browser a new CSRF secret, and with the roles."""
    rights = sorted(map(str, rights_of(request.user)))
    login = f"{request.user.pk} {rights} {request.META.get('CSRF_COOKIE')}"
    return salted_hmac(__name__, login).hexdigest()[:MARK_LENGTH]


@cache
def release_mark() -> str:
    """Changes with any script, style or template, and is the same on every host."""
    digest = hashlib.sha256()
    for folder in (TEMPLATES, settings.STATICFILES_DIRS[0]):
        for file in sorted(Path(str(folder)).rglob("*.*")):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:MARK_LENGTH]
