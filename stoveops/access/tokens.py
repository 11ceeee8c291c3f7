"""Issue, recognise and revoke API tokens."""

import hashlib
import secrets

from django.db import transaction
from django.utils import timezone

from stoveops.access.models import Token
from stoveops.audit.log import record
from stoveops.plant.models import Battery


@transaction.atomic
def issue_token(battery: Battery, name: str, user: object) -> str:
    secret = "so_" + secrets.token_urlsafe(32)
    Token.objects.create(battery=battery, name=name, digest=_digest(secret))
    record(user, "token", f"Created the token {name}.", battery=battery.slug)
    return secret


def find_token(secret: str) -> Token | None:
    valid = Token.objects.select_related("battery").filter(revoked_at=None)
    return next(iter(valid.filter(digest=_digest(secret))), None)


@transaction.atomic
def revoke_token(token: Token, user: object) -> None:
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record(user, "token", f"Revoked the token {token.name}.", battery=token.battery.slug)


def _digest(secret: str) -> str:
    # A fast hash is enough: the secret is 256 random bits, not a password.
    return hashlib.sha256(secret.encode()).hexdigest()
