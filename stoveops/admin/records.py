from django.contrib import admin

from stoveops.access.admin_base import ReadOnlyAdmin
from stoveops.audit.models import AuditEntry
from stoveops.plant.models import Cycle


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    slug_field = "battery"
    list_display = ["time", "user", "action", "battery", "stove", "summary"]
    list_filter = ["action", "battery"]
    search_fields = ["user", "summary"]
    show_full_result_count = False


@admin.register(Cycle)
class CycleAdmin(ReadOnlyAdmin):
    slug_field = "stove__battery__slug"
    list_display = ["__str__", "stove__battery", "burn_minutes", "blow_minutes", "excluded"]
    list_filter = ["stove__battery", "finished", "excluded"]
    list_select_related = ["stove__battery"]
    ordering = ["-gas_start_ms"]
    fields = ["stove", "burn_minutes", "blow_minutes", "finished", "excluded"]

    def burn_minutes(self, cycle: Cycle) -> int | None:
        ended = cycle.finished or cycle.blast_start_ms
        return round((cycle.gas_end_ms - cycle.gas_start_ms) / 60_000) if ended else None

    def blow_minutes(self, cycle: Cycle) -> int | None:
        if cycle.finished and cycle.blast_start_ms and cycle.blast_end_ms:
            return round((cycle.blast_end_ms - cycle.blast_start_ms) / 60_000)
        return None
