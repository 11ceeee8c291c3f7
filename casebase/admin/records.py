"""What the case base keeps of its own past: publications with rollback, and kept-out cycles."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from casebase.admin.confirming import PublishingAdmin, confirm
from casebase.models import Edit, KeptOutCycle, Publication, Subject
from casebase.publishing import subject_of, undoing
from stoveops.access.admin_base import ReadOnlyAdmin, column
from stoveops.audit.differences import flattened
from stoveops.process.advice import say
from stoveops.speech import in_english, retold

SHOWN = 200  # edits on a page
SHOWN_CHARACTERS = 60


@admin.register(KeptOutCycle)
class KeptOutCycleAdmin(ReadOnlyAdmin):
    slug_field = "cycle__stove__battery__slug"
    list_display = ["cycle", "battery", "why"]
    list_filter = ["cycle__stove__battery"]
    list_select_related = ["cycle__stove__battery"]
    ordering = ["-cycle__gas_start_ms"]
    search_fields = ["reason", "=cycle__stove__name"]
    fields = ["cycle", "why"]
    battery = column("cycle__stove__battery", gettext_lazy("battery"))
    why = column("reason", gettext_lazy("reason"), retold)


@admin.register(Publication)
class PublicationAdmin(PublishingAdmin):
    list_display = ["id", "time", "battery", "user", "what", "size"]
    list_display_links = ["id", "what"]
    list_filter = ["battery"]
    search_fields = ["user", "summary"]
    what = column("summary", gettext_lazy("summary"), retold)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> HttpResponse:
        publication = _opened(self, request, object_id)
        battery, number = publication.battery, publication.pk
        if "undo" in request.POST:
            summary = say("Undid version {number}", number=number)
            change = undoing(battery, publication.edits.iterator(), summary)
            return confirm(self, request, [change])
        if "roll_back" in request.POST:
            later = Edit.objects.filter(publication__battery=battery, publication__gt=number)
            summary = say("Rolled back to version {number}", number=number)
            change = undoing(battery, later.iterator(), summary)
            return confirm(self, request, [change])
        edits = _described(publication.edits.select_related("publication")[:SHOWN])
        title = _("Version %s") % publication
        return self.page(request, "history", title, publication=publication, edits=edits)


def history_page(admin: PublishingAdmin, request: HttpRequest, object_id: str) -> HttpResponse:
    """One row's edits. Any of them can be taken back, together with those that came after it."""
    row = _opened(admin, request, object_id)
    edits = Edit.objects.filter(subject=subject_of(admin.model), row_id=row.pk)
    if request.POST.get("before", "").isdecimal():
        edit = get_object_or_404(edits, pk=request.POST["before"])
        summary = say(
            "Restored {kind} {number} as it was before version {version}",
            kind=in_english(Subject(edit.subject).label),
            number=edit.row_id,
            version=edit.publication_id,
        )
        return confirm(
            admin, request, [undoing(row.battery, edits.filter(pk__gte=edit.pk), summary)]
        )
    described = _described(edits.select_related("publication")[:SHOWN])
    return admin.page(
        request, "history", _("History of %s") % row, edits=described, battery=row.battery
    )


def _opened(admin: PublishingAdmin, request: HttpRequest, object_id: str | None) -> Any:
    may = admin.has_change_permission if request.method == "POST" else admin.has_view_permission
    if not may(request):
        raise PermissionDenied
    if row := admin.get_object(request, object_id or ""):
        return row
    raise Http404


def _described(edits: Iterable[Edit]) -> list[tuple[Edit, list[tuple[str, str, str]]]]:
    """Each edit with the name, old value and new value of everything that it altered."""
    described = []
    for edit in edits:
        before, after = flattened(edit.before or {}), flattened(edit.after)
        names = [name for name in before | after if before.get(name) != after.get(name)]
        described.append((edit, [(n, _short(before.get(n)), _short(after.get(n))) for n in names]))
    return described


def _short(value: Any) -> str:
    text = "–" if value in (None, "") else str(value)
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…"
