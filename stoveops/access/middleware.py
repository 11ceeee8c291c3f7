"""What every page passes through. Neither part costs the API a query or a change of thread."""

from collections.abc import Callable
from typing import Any

from csp.middleware import CSPMiddleware
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.utils.translation import gettext as _

from stoveops.access.roles import may_see, rights_of


class RoleRequiredMiddleware(LoginRequiredMiddleware):
    """A page needs a login and a role. One with a `slug` argument needs a role on that battery."""

    def process_view(
        self,
        request: HttpRequest,
        view_func: Callable[..., HttpResponseBase],
        view_args: Any,
        view_kwargs: dict[str, Any],
    ) -> HttpResponseBase | None:
        if not getattr(view_func, "login_required", True):
            return None
        if to_login := super().process_view(request, view_func, view_args, view_kwargs):
            return to_login
        if not rights_of(request.user):
            raise PermissionDenied(_("Your account has no role. Ask an engineer for one."))
        if "slug" in view_kwargs and not may_see(request.user, view_kwargs["slug"]):
            raise Http404  # other batteries are not even shown to exist
        return None


class ContentPolicyMiddleware(CSPMiddleware):
    """Its hooks never block, so they need not each be sent to a thread, as Django would."""

    async def __acall__(self, request: HttpRequest) -> HttpResponseBase:
        self.process_request(request)
        return self.process_response(request, await self.get_response(request))  # type: ignore[misc]
