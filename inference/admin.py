import json

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext, gettext_lazy

from inference.models import ModelVersion
from inference.versions import activate
from stoveops.access.admin_base import ReadOnlyAdmin
from stoveops.audit.models import AuditEntry
from stoveops.process.errors import InputError

Versions = QuerySet[ModelVersion]


@admin.register(ModelVersion)
class ModelVersionAdmin(ReadOnlyAdmin):
    """A version is never edited. Workers take up the one in service at their next tick."""

    list_display = ["__str__", "battery", "active", "label", "created_at", "created_by"]
    list_filter = ["battery", "kind", "active"]
    search_fields = ["label", "created_by"]
    fields = ["battery", "kind", "active", "label", "created_at", "created_by", "contents"]
    actions = ["put_in_service", "roll_back"]

    def get_queryset(self, request: HttpRequest) -> Versions:
        return super().get_queryset(request).select_related("battery").defer("card", "onnx")

    def has_activate_permission(self, request: HttpRequest) -> bool:
        return self.has_module_permission(request)

    @admin.display(description=gettext_lazy("Contents"))
    def contents(self, version: ModelVersion) -> str:
        return format_html("<pre>{}</pre>", json.dumps(version.card, indent=2, ensure_ascii=False))

    @admin.action(description=gettext_lazy("Put in service"), permissions=["activate"])
    def put_in_service(self, request: HttpRequest, versions: Versions) -> None:
        self._activate(request, versions, back=False)

    @admin.action(
        description=gettext_lazy("Roll back to what was in service before"),
        permissions=["activate"],
    )
    def roll_back(self, request: HttpRequest, versions: Versions) -> None:
        self._activate(request, versions, back=True)

    def _activate(self, request: HttpRequest, selected: Versions, back: bool) -> None:
        try:
            if len({(version.battery_id, version.kind) for version in selected}) < len(selected):
                raise InputError(gettext("Select one version of each kind for a battery."))
            versions = [_predecessor(version) if back else version for version in selected]
        except InputError as error:
            self.message_user(request, str(error), messages.ERROR)
            return
        with transaction.atomic():
            for version in versions:
                activate(version, request.user)
        self.message_user(request, gettext("In service: %s.") % ", ".join(map(str, versions)))


def _predecessor(version: ModelVersion) -> ModelVersion:
    """The older version that was last in service, so that rolling back twice goes further back."""
    if not version.active:
        raise InputError(gettext("%s is not in service, so it cannot be rolled back.") % version)
    older = version.battery.model_versions.filter(kind=version.kind, pk__lt=version.pk)
    by_id = older.defer("card", "onnx").in_bulk()
    activations = AuditEntry.objects.filter(action="model", battery=version.battery.slug)
    for detail in activations.order_by("-id").values_list("detail", flat=True):
        if detail.get("version") in by_id:
            return by_id[detail["version"]]
    raise InputError(gettext("No older version was in service before %s.") % version)
