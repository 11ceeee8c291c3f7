from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from stoveops.access.admin_base import ScopedAdmin
from stoveops.access.models import Token
from stoveops.access.tokens import revoke_token, store_token


@admin.register(Token)
class TokenAdmin(ScopedAdmin):
    list_display = ["name", "battery", "read_only", "created_at", "revoked_at"]
    list_filter = ["battery", "read_only"]
    list_select_related = ["battery"]
    fields = ["battery", "name", "read_only"]
    actions = ["revoke"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.secret = store_token(obj, request.user)

    def response_add(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        """A page of its own: a message would leave the secret in a cookie or in the session."""
        context = {**self.admin_site.each_context(request), "title": obj.name, "token": obj}
        return TemplateResponse(request, "admin/access/new_token.html", context)

    @admin.action(description=_("Revoke the selected tokens"), permissions=["add"])
    def revoke(self, request: HttpRequest, tokens: QuerySet[Token]) -> None:
        for token in tokens:
            revoke_token(token, request.user)
        self.message_user(request, gettext("The selected tokens are revoked."))
