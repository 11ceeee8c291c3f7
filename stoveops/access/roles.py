"""Who holds which role on which battery. Any role shows a battery; each adds what only it may do.

A question that names no battery is about every battery, so a check that forgets one errs on the
safe side.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from enum import StrEnum
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet, Value
from django.http import HttpRequest
from django.utils.translation import gettext as _

from stoveops.access.models import ROLE_NAMES, Grant
from stoveops.plant.models import Battery

View = TypeVar("View", bound=Callable[..., Any])
Row = TypeVar("Row", bound=Model)

EVERY_BATTERY = ""  # in place of a slug


class Role(StrEnum):
    OPERATOR = "operator"  # leaves auto
    SUPERVISOR = "supervisor"  # decides on moves and sets modes
    ENGINEER = "engineer"  # sets the plant up, in admin


class Right(NamedTuple):
    role: str  # a `Role`, or `VIEWER`
    slug: str = EVERY_BATTERY

    def __str__(self) -> str:
        return f"{self.role}:{self.slug}" if self.slug else str(self.role)


Rights = frozenset[Right]


def create_roles() -> None:
    for name in ROLE_NAMES:
        Group.objects.get_or_create(name=name)


def stored_rights(user_ids: Collection[int]) -> dict[int, Rights]:
    """What these people were given, whether or not they are active, in one query."""
    members = User.groups.through.objects.filter(user__in=user_ids, group__name__in=ROLE_NAMES)
    grants = Grant.objects.filter(user__in=user_ids).values_list("user", "role", "battery__slug")
    found = defaultdict(set)
    rows = members.values_list("user", "group__name", Value(EVERY_BATTERY)).union(grants, all=True)
    for user_id, role, slug in rows:
        found[user_id].add(Right(role, slug))
    return {user_id: frozenset(found[user_id]) for user_id in user_ids}


def load_rights(users: Collection[Any]) -> None:
    """Spares `rights_of` a query for each of these."""
    stored = stored_rights([user.pk for user in users])
    for user in users:
        user._rights = stored[user.pk]  # a user object lives for one request


def rights_of(user: Any) -> Rights:
    if not user.is_active:
        return frozenset()
    if user.is_superuser:
        return frozenset(map(Right, Role))
    if not hasattr(user, "_rights"):
        load_rights([user])
    return user._rights


def may_see(user: Any, battery: Battery | str | None = None) -> bool:
    return bool(_held_on(user, battery))


def roles_of(user: Any, battery: Battery | str | None = None) -> frozenset[Role]:
    """On a battery, given as itself or as its slug."""
    return _as_roles(_held_on(user, battery))


def roles_anywhere(user: Any) -> frozenset[Role]:
    """For offering a page that then lists only the batteries where the role is held."""
    return _as_roles(right.role for right in rights_of(user))


def limited(user: Any, rows: QuerySet[Row], slug_field: str, *roles: Role) -> QuerySet[Row]:
    """The rows of the batteries that this person may see or, given roles, holds one of them on."""
    slugs = {right.slug for right in rights_of(user) if not roles or right.role in roles}
    return rows.all() if EVERY_BATTERY in slugs else rows.filter(**{f"{slug_field}__in": slugs})


def batteries_for(user: Any, *roles: Role) -> QuerySet[Battery]:
    return limited(user, Battery.objects.all(), "slug", *roles)


def require_role(user: Any, *roles: Role, battery: Battery | str | None = None) -> None:
    if roles_of(user, battery).isdisjoint(roles):
        named = {"role": " / ".join(str(ROLE_NAMES[role]) for role in roles)}
        if battery is None and roles_anywhere(user).intersection(roles):
            raise PermissionDenied(_("This needs the %(role)s role on every battery.") % named)
        raise PermissionDenied(_("This needs the %(role)s role.") % named)


def role_required(*roles: Role) -> Callable[[View], View]:
    """On the battery that the view's `slug` argument names."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            require_role(request.user, *roles, battery=kwargs.get("slug"))
            return view(request, *args, **kwargs)

        return cast(View, guarded)

    return decorate


def _held_on(user: Any, battery: Battery | str | None) -> set[str]:
    slug = battery.slug if isinstance(battery, Battery) else battery
    return {right.role for right in rights_of(user) if right.slug in (EVERY_BATTERY, slug)}


def _as_roles(names: Iterable[str]) -> frozenset[Role]:
    held = set(names)
    return frozenset(role for role in Role if role in held)
