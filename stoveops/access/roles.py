"""The three roles. Every role may read the pages; each adds what only it may do."""

from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import Any, TypeVar, cast

from django.contrib.auth.models import Group, Permission
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from stoveops.plant.models import Battery

View = TypeVar("View", bound=Callable[..., Any])

ENGINEERS_APPS = ["access", "audit", "casebase", "collector", "commissioning", "control"]
ENGINEERS_APPS += ["inference", "plant", "transfer"]


class Role(StrEnum):
    OPERATOR = "operator"  # leaves auto
    SUPERVISOR = "supervisor"  # decides on moves and sets modes
    ENGINEER = "engineer"  # sets the plant up, in admin


def create_roles() -> None:
    groups = {role: Group.objects.get_or_create(name=role.value)[0] for role in Role}
    # Each admin class narrows these to what makes sense for its model.
    permissions = Permission.objects.filter(content_type__app_label__in=ENGINEERS_APPS)
    groups[Role.ENGINEER].permissions.add(*permissions)


def roles_of(user: Any) -> frozenset[Role]:
    if not user.is_active:
        return frozenset()
    if user.is_superuser:
        return frozenset(Role)
    if not hasattr(user, "_roles"):  # a user object lives for one request
        names = user.groups.filter(name__in=list(Role)).values_list("name", flat=True)
        user._roles = frozenset(map(Role, names))
    return user._roles


def batteries_for(user: Any) -> QuerySet[Battery]:
    """The batteries that this person may see."""
    return Battery.objects.all()


def require_role(user: Any, *roles: Role) -> None:
    if roles_of(user).isdisjoint(roles):
        raise PermissionDenied(_("This needs the %s role.") % " / ".join(roles))


def role_required(*roles: Role) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            require_role(request.user, *roles)
            return view(request, *args, **kwargs)

        return cast(View, guarded)

    return decorate
