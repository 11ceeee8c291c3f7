from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from stoveops.plant.models import Battery


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    """Open to all, so it says nothing of the plant."""
    try:
        Battery.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "unavailable"}, status=503)
    return JsonResponse({"status": "ok"})
