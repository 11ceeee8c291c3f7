from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from stoveops.access.admin_base import ReadOnlyAdmin, column
from stoveops.audit.log import spoken_summary
from stoveops.audit.models import AuditEntry
from stoveops.audit.search import narrowed
from stoveops.plant.models import Cycle
from stoveops.speech import retold


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    slug_field = "battery"
    list_display = ["time", "user", "action", "battery", "stove", "what"]
    list_filter = ["action", "battery"]
    search_fields = ["user", "summary"]
    show_full_result_count = False
    fields = ["time", "user", "action", "battery", "stove", "what", "detail"]

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        words = [word for word in search_term.split() if word.isalnum()]  # others may be quoted
        return super().get_search_results(request, narrowed(queryset, words), search_term)

    @admin.display(description=_("summary"), ordering="summary")
    def what(self, entry: AuditEntry) -> str:
        return spoken_summary(entry)


class RetoldFilter(admin.AllValuesFieldListFilter):
    def choices(self, changelist: Any) -> Iterator[Any]:
        return (it | {"display": retold(it["display"])} for it in super().choices(changelist))


@admin.register(Cycle)
class CycleAdmin(ReadOnlyAdmin):
    slug_field = "stove__battery__slug"
    list_display = ["__str__", "battery", "burn_minutes", "blow_minutes", "why"]
    list_filter = ["stove__battery", "finished", ("excluded", RetoldFilter)]
    list_select_related = ["stove__battery"]
    ordering = ["-gas_start_ms"]
    fields = ["stove", "burn_minutes", "blow_minutes", "finished", "why"]
    battery = column("stove__battery", _("battery"))
    why = column("excluded", _("excluded"), retold)

    @admin.display(description=_("burn minutes"))
    def burn_minutes(self, cycle: Cycle) -> int | None:
        ended = cycle.finished or cycle.blast_start_ms
        return round((cycle.gas_end_ms - cycle.gas_start_ms) / 60_000) if ended else None

    @admin.display(description=_("blow minutes"))
    def blow_minutes(self, cycle: Cycle) -> int | None:
        if cycle.finished and cycle.blast_start_ms and cycle.blast_end_ms:
            return round((cycle.blast_end_ms - cycle.blast_start_ms) / 60_000)
        return None
