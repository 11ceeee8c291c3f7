from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from stoveops.access.models import Token
from stoveops.access.tokens import find_token
from stoveops.plant.models import Battery


class BatteryToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = find_token(token)
        if found and found.read_only and request.method not in ("GET", "HEAD"):
            raise HttpError(403, "This token is read-only.")
        return found


def battery_of(request: HttpRequest, slug: str) -> Battery:
    """The battery in the URL, if the token is for it. Others are not even shown to exist."""
    battery = request.auth.battery  # type: ignore[attr-defined]
    if battery.slug != slug:
        raise HttpError(403, f"This token is for the battery {battery.slug}.")
    return battery
