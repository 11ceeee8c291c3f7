from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from stoveops.access.admin_base import BatteryFilter, ScopedAdmin
from stoveops.audit.log import record
from stoveops.process.advice import Phrase, say
from stoveops.shifts.models import Rota


@admin.register(Rota)
class RotaAdmin(ScopedAdmin):
    list_display = ["battery", "first_day", "shifts"]
    list_filter = [("battery", BatteryFilter)]
    ordering = ["battery", "-first_day"]
    actions = None  # deleting in bulk would pass the audit log by

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_change_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: Rota, form: Any, change: bool) -> None:
        before = Rota.objects.filter(pk=obj.pk).first()
        obj.save()
        _audit(request, obj, say("Set the shift rota."), before=_shown(before), after=_shown(obj))

    def delete_model(self, request: HttpRequest, obj: Rota) -> None:
        _audit(request, obj, say("Removed a shift rota."), before=_shown(obj), after=None)
        obj.delete()


def _audit(request: HttpRequest, rota: Rota, summary: Phrase, **detail: Any) -> None:
    record(request.user, "rota", summary, battery=rota.battery.slug, **detail)


def _shown(rota: Rota | None) -> dict[str, Any] | None:
    if rota is None:
        return None
    lines = rota.shifts.splitlines()
    return {"battery": rota.battery.slug, "first_day": rota.first_day, "shifts": lines}
