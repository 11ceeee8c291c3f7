"""People and their roles. Only a superuser manages them, so no engineer can widen their own."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as stock
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from stoveops.access.models import ROLE_NAMES
from stoveops.access.people import given_rights, parse_right, record_password, set_rights
from stoveops.access.roles import Right
from stoveops.audit.log import record
from stoveops.plant.models import Battery
from stoveops.process.advice import say

ACCOUNT = ["username", "first_name", "last_name", "email", "is_active", "is_superuser"]

admin.site.unregister([User, Group])  # the groups are the roles, which are not to be edited


def _role_choices() -> list[Any]:
    places = [("", _("Every battery")), *Battery.objects.values_list("slug", "name")]
    return [
        (place, [(str(Right(role, slug)), name) for role, name in ROLE_NAMES.items()])
        for slug, place in places
    ]


def _from_directory(person: User) -> bool:
    return hasattr(person, "directory_account")


class PersonForm(UserChangeForm):
    roles = forms.TypedMultipleChoiceField(
        label=_("Roles"),
        choices=_role_choices,
        coerce=parse_right,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["roles"] = list(map(str, given_rights(self.instance)))
        if _from_directory(self.instance):
            for name in ("username", "roles"):
                self.fields[name].disabled = True
                self.fields[name].help_text = _("The plant's directory sets this.")


@admin.register(User)
class PersonAdmin(stock.UserAdmin):
    form = PersonForm
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        (_("Access"), {"fields": ["is_active", "is_superuser", "roles", "last_login"]}),
    ]
    readonly_fields = ["last_login"]
    list_display = ["username", "held_roles", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_active", "is_superuser"]

    def has_module_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_view_permission = has_add_permission = has_module_permission
    has_change_permission = has_delete_permission = has_module_permission

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups", "grants__battery")

    @admin.display(description=_("roles"))
    def held_roles(self, person: User) -> str:
        return ", ".join(map(str, [*person.groups.all(), *person.grants.all()]))

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change:
            record(request.user, "user", say("Created the user {name}.", name=obj.username))
            return
        if changed := [name for name in ACCOUNT if name in form.changed_data]:
            summary = say(
                "Changed {fields} of the user {name}.", fields=", ".join(changed), name=obj.username
            )
            before = {name: form.initial[name] for name in changed}
            after = {name: getattr(obj, name) for name in changed}
            record(request.user, "user", summary, before=before, after=after)
        set_rights(obj, form.cleaned_data["roles"], request.user)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        record(request.user, "user", say("Deleted the user {name}.", name=obj.username))
        super().delete_model(request, obj)

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for person in queryset:
            self.delete_model(request, person)

    def user_change_password(self, request: Any, id: str, form_url: str = "") -> HttpResponse:
        person = self.get_object(request, id)
        if person and _from_directory(person):
            raise PermissionDenied(_("The plant's directory sets this."))
        with transaction.atomic():
            response = super().user_change_password(request, id, form_url)
            if person and not User.objects.filter(pk=person.pk, password=person.password):
                record_password(person, request.user)
        return response
