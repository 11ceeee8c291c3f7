"""An export as a response that streams, for the page and the API alike."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

from stoveops.plant.models import Battery
from stoveops.transfer.export_choices import CONTENT_TYPES, Format, Subject


def download(
    request: HttpRequest, battery: Battery, subject: Subject, form: Format, period: range
) -> StreamingHttpResponse:
    from stoveops.transfer.exporting import export

    pieces = export(battery, subject, form, period)
    return streamed(request, pieces, form, f"{battery.slug}-{subject}.{form}")


def streamed(
    request: HttpRequest, pieces: Iterator[bytes], form: Format, file_name: str
) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        # Under ASGI, Django would read a plain iterator whole before sending any of it.
        _one_by_one(pieces) if isinstance(request, ASGIRequest) else pieces,
        content_type=CONTENT_TYPES[form],
        headers={"Content-Disposition": content_disposition_header(True, file_name)},
    )


async def _one_by_one(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    while (piece := await sync_to_async(lambda: next(pieces, None))()) is not None:
        yield piece
