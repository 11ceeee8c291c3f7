"""The one way to change a person's roles."""

from collections.abc import Iterable

from django.contrib.auth.models import Group, User
from django.db import transaction

from stoveops.access.models import ROLE_NAMES, Grant
from stoveops.access.roles import EVERY_BATTERY, Right, Rights, stored_rights
from stoveops.audit.log import record
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase, say
from stoveops.process.errors import InputError

ROLE_HELP = f"one of {', '.join(ROLE_NAMES)}: alone for every battery, or as in viewer:bf2 for one"


def parse_right(text: str) -> Right:
    """`supervisor` is on every battery, and `supervisor:bf2` on one."""
    role, colon, slug = text.strip().partition(":")
    if role not in ROLE_NAMES or (colon and not slug):
        raise InputError(f"{text!r} is not a role. Give {ROLE_HELP}.")
    return Right(role, slug)


def given_rights(user: User) -> Rights:
    return stored_rights([user.pk])[user.pk]


@transaction.atomic
def set_rights(person: User, rights: Iterable[Right], by: object) -> None:
    """Each battery's change is an entry of its own, which those who see that battery can read."""
    User.objects.select_for_update().get(pk=person.pk)  # one change at a time, so `before` is true
    before, after = given_rights(person), frozenset(rights)
    for slug in sorted({right.slug for right in before ^ after}):
        old, new = (
            sorted(str(right.role) for right in held if right.slug == slug)
            for held in (before, after)
        )
        _store(person, slug, new)
        summary = _told(person.username, slug, ", ".join(new))
        record(by, "role", summary, battery=slug, person=person.username, before=old, after=new)


def record_password(person: User, by: object) -> None:
    record(by, "user", say("Changed the password of {name}.", name=person.username))


def _store(person: User, slug: str, roles: list[str]) -> None:
    if slug == EVERY_BATTERY:
        person.groups.remove(*Group.objects.filter(name__in=ROLE_NAMES))
        person.groups.add(*(Group.objects.get_or_create(name=role)[0] for role in roles))
    else:
        battery = Battery.objects.named(slug)
        Grant.objects.filter(user=person, battery=battery).delete()
        Grant.objects.bulk_create(Grant(user=person, battery=battery, role=role) for role in roles)


def _told(name: str, slug: str, roles: str) -> Phrase:
    if slug and roles:
        return say("Set the roles of {name} on this battery to {roles}.", name=name, roles=roles)
    if slug:
        return say("Took away the roles of {name} on this battery.", name=name)
    if roles:
        return say("Set the roles of {name} on every battery to {roles}.", name=name, roles=roles)
    return say("Took away the roles that {name} held on every battery.", name=name)
