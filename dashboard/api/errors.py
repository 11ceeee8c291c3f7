"""Every refusal is `{"detail": "the cause"}`, with a status that says what to do next."""

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja.errors import AuthenticationError, HttpError, Throttled, ValidationError

from dashboard.health import outages
from stoveops.process.errors import InputError

PREFIX = "/api/"
EXPLAINED = (
    *outages.ERRORS,
    HttpError,
    InputError,
    RequestDataTooBig,
    TooManyFieldsSent,
    ValidationError,
)
MEANINGS = {
    401: "The token is missing, unknown or revoked.",
    403: "The token is for another battery, or is read-only.",
    404: "There is no such route. /api/v1/docs lists them.",
    413: "The body is too large.",
    422: "The request is wrong.",
    429: "Too many requests. Wait for `Retry-After` seconds.",
    503: "A service is unavailable. Send it again after `Retry-After` seconds.",
}


def explain(request: HttpRequest, error: Exception) -> HttpResponse:
    match error:
        case AuthenticationError():
            return refusal(401, MEANINGS[401], {"WWW-Authenticate": "Bearer"})
        case Throttled(wait=wait):
            return refusal(429, f"Too many requests. Wait {wait} s.", {"Retry-After": str(wait)})
        case HttpError():
            return refusal(error.status_code, error.message)
        case RequestDataTooBig():
            return refusal(413, "A request holds at most 32 MB. Send fewer samples at a time.")
        case TooManyFieldsSent():
            return refusal(422, "The request has too many parameters.")
        case ValidationError():
            return refusal(422, " ".join(f"{it['loc'][-1]}: {it['msg']}." for it in error.errors))
        case InputError():
            return refusal(422, str(error))
    detail = f"{outages.service_of(error)} is unavailable. Send the request again."
    return outages.report(request, error, refusal(503, detail))


def refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status, headers=headers)
