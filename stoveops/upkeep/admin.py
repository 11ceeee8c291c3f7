from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from stoveops.access.admin_base import BatteryFilter, ScopedAdmin
from stoveops.upkeep.models import Retention
from stoveops.upkeep.retention import lift, loss_under, put_in_force

CONFIRMED = "_confirmed"


@admin.register(Retention)
class RetentionAdmin(ScopedAdmin):
    list_display = ["battery", "kind", "days", "in_force", "set_by", "deleted"]
    list_display_links = ["battery", "kind"]
    list_filter = [("battery", BatteryFilter), "kind"]
    list_select_related = ["battery"]
    fields = ["battery", "kind", "days"]
    actions = None

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["battery", "kind"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._ask_first(request, None) or super().add_view(request, *args, **kwargs)

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        stored = self.get_object(request, unquote(object_id))
        asked = self._ask_first(request, stored) if stored else None
        return asked or super().change_view(request, object_id, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Retention, form: Any, change: bool) -> None:
        put_in_force(obj, request.user)

    def delete_model(self, request: HttpRequest, obj: Retention) -> None:
        lift(obj, request.user)

    def _ask_first(self, request: HttpRequest, stored: Retention | None) -> HttpResponse | None:
        """The page that says what will go, for a valid form that has not been confirmed."""
        if request.method != "POST" or CONFIRMED in request.POST:
            return None
        form = self.get_form(request, stored)(request.POST, instance=stored)
        if not form.is_valid():
            return None
        context = self.admin_site.each_context(request) | {
            "title": _("Delete old data for good?"),
            "opts": self.opts,
            "form": form,
            "period": form.instance,
            "loss": loss_under(form.instance),
        }
        return TemplateResponse(request, "admin/upkeep/confirm.html", context)
