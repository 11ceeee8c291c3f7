from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI

from dashboard.api import samples
from dashboard.api.auth import BatteryToken
from dashboard.history.api import router as exports
from stoveops.process.errors import InputError

api = NinjaAPI(title="StoveOps", version="1", auth=BatteryToken(), urls_namespace="api")
api.add_router("", samples.router)
api.add_router("", exports)


@api.exception_handler(InputError)
def explain_input_error(request: HttpRequest, error: Exception) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=422)


@api.exception_handler(RequestDataTooBig)
def explain_size(request: HttpRequest, error: Exception) -> HttpResponse:
    detail = "A request holds at most 32 MB. Send fewer samples at a time."
    return api.create_response(request, {"detail": detail}, status=413)


def api_urls() -> Any:
    """The API checks tokens itself, so it is exempt from the login that pages need."""
    patterns, app_name, namespace = api.urls
    for pattern in patterns:
        login_not_required(pattern.callback)  # type: ignore[type-var]
    return patterns, app_name, namespace
