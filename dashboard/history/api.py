from django.http import HttpRequest, StreamingHttpResponse
from ninja import Router

from dashboard.api.auth import battery_of
from dashboard.downloads import download
from stoveops.process.periods import parse_period
from stoveops.transfer.export_choices import CONTENT_TYPES, Format, Subject

router = Router(tags=["history"])

_FILE = {"description": "The file", "content": {kind: {} for kind in CONTENT_TYPES.values()}}


@router.get("/batteries/{slug}/export/{subject}", openapi_extra={"responses": {200: _FILE}})
def export_history(
    request: HttpRequest,
    slug: str,
    subject: Subject,
    format: Format = Format.CSV,
    start: str | None = None,
    end: str | None = None,
) -> StreamingHttpResponse:
    """Stream readings, cycles, decisions or alarms from `start` up to, but not at, `end`.

    Times are ISO 8601, in the plant's zone unless they have an offset. Only readings come as
    Parquet.
    """
    battery = battery_of(request, slug)
    return download(request, battery, subject, format, parse_period(start, end, battery.site))
