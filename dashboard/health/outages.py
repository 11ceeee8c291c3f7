"""Tell a service that is away from a bug. The first gets a 503, and one line in the log."""

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.log import log_response
from kombu.exceptions import OperationalError as BrokerError
from redis import RedisError

DATABASE_ERRORS = (OperationalError, InterfaceError)
ERRORS = (*DATABASE_ERRORS, BrokerError, RedisError)
RETRY_SECONDS = 3


def service_of(error: BaseException) -> str:
    return "The database" if isinstance(error, DATABASE_ERRORS) else "Redis"


def report(request: HttpRequest, error: BaseException, response: HttpResponse) -> HttpResponse:
    """Logged here, so that Django adds no traceback for each poll of each screen."""
    response["Retry-After"] = RETRY_SECONDS
    service = service_of(error)
    log_response("%s is unavailable: %s", service, str(error), response=response, request=request)
    return response
