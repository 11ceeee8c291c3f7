"""What admin classes are built on, so that an engineer meets only their own batteries.

A test fails on an admin class that is built on neither.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from stoveops.access.roles import Role, batteries_for, limited, roles_anywhere
from stoveops.plant.models import Battery, Stove


def own_batteries(request: HttpRequest) -> QuerySet[Battery]:
    return batteries_for(request.user, Role.ENGINEER)


def own_stoves(request: HttpRequest) -> QuerySet[Stove]:
    return limited(request.user, Stove.objects.all(), "battery__slug", Role.ENGINEER)


def column(path: str, title: Any, show: Callable[[Any], str] = str) -> Any:
    """A sortable column with its own title: admin would name a related field in English."""
    value_of = attrgetter(path.replace("__", "."))
    return admin.display(lambda _, row: show(value_of(row)), description=title, ordering=path)


class BatteryFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(own_batteries(request).values_list("pk", "name"))


admin.FieldListFilter.register(
    lambda field: field.related_model is Battery, BatteryFilter, take_priority=True
)


class ScopedAdmin(admin.ModelAdmin):
    """Lists and opens only the rows of the batteries where the user is an engineer."""

    slug_field = "battery__slug"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return limited(request.user, super().get_queryset(request), self.slug_field, Role.ENGINEER)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is Battery:
            kwargs["queryset"] = own_batteries(request)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return Role.ENGINEER in roles_anywhere(request.user)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_module_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(ScopedAdmin):
    """For records that only the program writes. Not even a superuser may edit them."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
