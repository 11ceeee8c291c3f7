"""Admin opens to the engineer role, so there is no staff flag to keep in step with it."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from stoveops.access.roles import Role, require_role, roles_anywhere


class EngineersAdminSite(admin.AdminSite):
    site_header = site_title = _("StoveOps engineering")

    def has_permission(self, request: HttpRequest) -> bool:
        return Role.ENGINEER in roles_anywhere(request.user)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not request.user.is_authenticated:
            return redirect_to_login(request.GET.get("next", "/admin/"))
        if not self.has_permission(request):
            require_role(request.user, Role.ENGINEER)
        return redirect("admin:index")

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:  # type: ignore[override]
        return redirect("password_change")  # which is audited
