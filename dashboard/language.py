from django.conf import settings
from django.http import HttpRequest
from django.middleware.locale import LocaleMiddleware
from django.utils import translation

from dashboard.api.errors import PREFIX


class PagesOnlyLocaleMiddleware(LocaleMiddleware):
    """Programs read the API's words, so those stay English whatever a client's locale is."""

    def process_request(self, request: HttpRequest) -> None:
        if request.path_info.startswith((PREFIX, "/metrics", "/healthz")):
            translation.activate(settings.LANGUAGE_CODE)
        else:
            super().process_request(request)
