from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from stoveops.access.models import Token
from stoveops.access.tokens import revoke_token
from stoveops.audit.admin import ReadOnlyAdmin


@admin.register(Token)
class TokenAdmin(ReadOnlyAdmin):
    list_display = ["name", "battery", "created_at", "revoked_at"]
    actions = ["revoke"]

    @admin.action(description="Revoke the selected tokens")
    def revoke(self, request: HttpRequest, tokens: QuerySet[Token]) -> None:
        for token in tokens:
            revoke_token(token, request.user)
