"""Issue, recognise and revoke API tokens."""

import hashlib
import secrets

from django.db import transaction
from django.utils import timezone

from stoveops.access.models import Token
from stoveops.audit.log import record
from stoveops.plant.models import Battery, Stove
from stoveops.plant.prepared import Select
from stoveops.process.advice import say

_VALID = Select(
    "FROM access_token token JOIN plant_battery battery ON battery.id = token.battery_id"
    " JOIN plant_stove stove ON stove.battery_id = battery.id"
    " WHERE token.digest = %s AND token.revoked_at IS NULL",
    token=Token,
    battery=Battery,
    stove=Stove,
)


def issue_token(battery: Battery, name: str, user: object, *, read_only: bool = False) -> str:
    return store_token(Token(battery=battery, name=name, read_only=read_only), user)


@transaction.atomic
def store_token(token: Token, user: object) -> str:
    """Gives the new token's secret, which is kept nowhere."""
    secret = "so_" + secrets.token_urlsafe(32)
    token.digest = digest_of(secret)
    token.save()
    summary = (
        say("Created the read-only token {name}.", name=token.name)
        if token.read_only
        else say("Created the token {name}.", name=token.name)
    )
    record(user, "token", summary, battery=token.battery.slug, token=token.pk)
    return secret


def find_token(secret: str) -> Token | None:
    if not (rows := _VALID.rows(digest_of(secret))):
        return None
    token, token.battery, _ = rows[0]
    token.battery.adopt(stove for _, _, stove in rows)
    return token


def bearer_token(authorization: str) -> Token | None:
    """The valid token in an `Authorization` header."""
    scheme, _, secret = authorization.partition(" ")
    return find_token(secret) if scheme.lower() == "bearer" else None


@transaction.atomic
def revoke_token(token: Token, user: object) -> None:
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        summary = say("Revoked the token {name}.", name=token.name)
        record(user, "token", summary, battery=token.battery.slug, token=token.pk)


def digest_of(secret: str) -> str:
    # A fast hash is enough: the secret is 256 random bits, not a password.
    return hashlib.sha256(secret.encode()).hexdigest()
