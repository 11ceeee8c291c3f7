"""Who may listen to a battery's socket."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.http.request import split_domain_port, validate_host
from django.utils import timezone

from stoveops.access.models import Token
from stoveops.access.roles import Role, load_rights, may_see, roles_of
from stoveops.access.sessions import user_of_session
from stoveops.access.tokens import bearer_token
from stoveops.plant.models import Battery

Scope = dict[str, Any]


@dataclass(frozen=True)
class TokenPermit:
    token_id: int

    @classmethod
    def still_valid(cls, permits: list[Self]) -> Iterable[Self]:
        tokens = Token.objects.filter(pk__in=[it.token_id for it in permits], revoked_at=None)
        return map(cls, tokens.values_list("pk", flat=True))


@dataclass(frozen=True, repr=False)
class LoginPermit:
    """Ends with the session, and with any change of the password or of the roles on the battery."""

    session_key: str
    user_id: int
    password_hash: str
    slug: str
    roles: frozenset[Role]

    @classmethod
    def of(cls, session_key: str, user: Any, slug: str) -> Self | None:
        if not may_see(user, slug):
            return None
        return cls(session_key, user.pk, user.password, slug, roles_of(user, slug))

    @classmethod
    def still_valid(cls, permits: list[Self]) -> Iterable[Self]:
        sessions = Session.objects.filter(
            pk__in={it.session_key for it in permits}, expire_date__gt=timezone.now()
        )
        open_keys = set(sessions.values_list("pk", flat=True))
        users = User.objects.in_bulk({it.user_id for it in permits})
        load_rights(users.values())
        return [
            it
            for it in permits
            if it.session_key in open_keys
            and it.user_id in users
            and it == cls.of(it.session_key, users[it.user_id], it.slug)
        ]


def permit_to_listen(scope: Scope, slug: str) -> TokenPermit | LoginPermit | None:
    # No page can make a browser send a token, so only a login needs its origin checked.
    if token := bearer_token(_header(scope, b"authorization")):
        return TokenPermit(token.pk) if token.battery.slug == slug else None
    key = scope["cookies"].get(settings.SESSION_COOKIE_NAME)
    if key and from_our_page(scope) and Battery.objects.filter(slug=slug).exists():
        return LoginPermit.of(key, user_of_session(key), slug)
    return None


def from_our_page(scope: Scope) -> bool:
    """Channels' own check ignores ports, so another service on the same host would pass it."""
    host = _header(scope, b"host")
    try:
        origin = urlsplit(_header(scope, b"origin"))
    except ValueError:
        return False
    # Neither header names a usual port, so only the scheme tells 80 from 443.
    schemes = ("https",) if scope.get("scheme") == "wss" else ("http", "https")
    return (
        origin.scheme in schemes
        and origin.netloc.lower() == host.lower()
        and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    )


def _header(scope: Scope, name: bytes) -> str:
    return dict(scope["headers"]).get(name, b"").decode("latin-1")
