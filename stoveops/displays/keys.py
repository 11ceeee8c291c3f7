"""Issue, recognise and revoke the secrets of wall displays."""

import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from stoveops.access.roles import Role, require_role
from stoveops.access.tokens import digest_of
from stoveops.audit.log import record
from stoveops.displays.models import Display
from stoveops.plant.models import Battery
from stoveops.process.advice import say

SEEN_EVERY = timedelta(minutes=1)  # a display asks far more often than that is worth writing


@transaction.atomic
def add_display(battery: Battery, name: str, user: Any) -> str:
    """Gives the secret, which is stored nowhere."""
    require_role(user, Role.ENGINEER, battery=battery)
    secret = secrets.token_urlsafe(32)
    Display.objects.create(battery=battery, name=name, digest=digest_of(secret))
    record(user, "display", say("Added the wall display {name}.", name=name), battery=battery.slug)
    return secret


def find_display(secret: str) -> Display | None:
    """A revoked one too, so that it can be told so."""
    return Display.objects.select_related("battery").filter(digest=digest_of(secret)).first()


def note_seen(display: Display) -> bool:
    """False if that was noted a moment ago."""
    now = timezone.now()
    if display.seen_at and abs(now - display.seen_at) < SEEN_EVERY:
        return False
    return bool(Display.objects.filter(pk=display.pk).update(seen_at=now))


@transaction.atomic
def revoke_display(display: Display, user: Any) -> None:
    require_role(user, Role.ENGINEER, battery=display.battery)
    if Display.objects.filter(pk=display.pk, revoked_at=None).update(revoked_at=timezone.now()):
        said = say("Revoked the wall display {name}.", name=display.name)
        record(user, "display", said, battery=display.battery.slug)
