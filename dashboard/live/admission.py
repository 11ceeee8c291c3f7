"""Who may listen to a battery's socket."""

from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest
from django.http.request import split_domain_port, validate_host

from stoveops.access.roles import may_see
from stoveops.access.tokens import find_token
from stoveops.plant.models import Battery


def may_listen(scope: dict[str, Any], slug: str) -> bool:
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    scheme, _, secret = headers.get(b"authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        token = find_token(secret)
        return token is not None and token.battery.slug == slug
    return (
        from_our_page(scope)
        and may_see(_user(scope["cookies"].get(settings.SESSION_COOKIE_NAME)), slug)
        and Battery.objects.filter(slug=slug).exists()
    )


def from_our_page(scope: dict[str, Any]) -> bool:
    """Channels' own check ignores ports, so another service on the same host would pass it."""
    headers = dict(scope["headers"])
    origin, host = (headers.get(name, b"").decode("latin-1") for name in (b"origin", b"host"))
    try:
        same = urlsplit(origin).netloc.lower() == host.lower()
    except ValueError:
        return False
    return same and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)


def _user(session_key: str | None) -> Any:
    """Reads the session afresh each time, so that a logout is noticed."""
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    return get_user(request)
