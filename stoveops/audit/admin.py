from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from stoveops.audit.models import AuditEntry


class ReadOnlyAdmin(admin.ModelAdmin):
    """For records that only the program writes. Not even a superuser may edit them."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ["time", "user", "action", "battery", "stove", "summary"]
    list_filter = ["action", "battery"]
    search_fields = ["user", "summary"]
