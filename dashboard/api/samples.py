from typing import Any

import msgspec
from django.http import HttpRequest
from ninja import Router, Schema

from dashboard.api.auth import battery_of
from stoveops.control.intake import receive
from stoveops.process.errors import InputError
from stoveops.process.samples import parse_samples
from stoveops.process.signals import Sample

MAX_SAMPLES = 20_000

router = Router(tags=["samples"])


class Stored(Schema):
    samples: int
    new: int
    conflicts: int


def _request_body() -> dict[str, Any]:
    """The body is decoded by msgspec, so its schema for the OpenAPI page comes from there too."""
    _, parts = msgspec.json.schema_components([Sample])
    reading, sample = parts["Reading"], parts["Sample"]
    reading["properties"]["phase"]["anyOf"] = [parts["Phase"], {"type": "null"}]
    sample["properties"]["readings"]["items"] = reading
    schema = {"anyOf": [sample, {"type": "array", "items": sample, "maxItems": MAX_SAMPLES}]}
    return {"required": True, "content": {"application/json": {"schema": schema}}}


@router.post(
    "/batteries/{slug}/samples", response=Stored, openapi_extra={"requestBody": _request_body()}
)
def post_samples(request: HttpRequest, slug: str) -> dict[str, int]:
    """Store one sample or a list, all or none. A repeat changes nothing.

    `new` counts the samples that are newer than any before. `conflicts` counts the values that
    differ from stored ones, which were kept.
    """
    battery = battery_of(request, slug)
    samples = parse_samples(request.body, battery.site)
    if len(samples) > MAX_SAMPLES:
        raise InputError(f"A request holds at most {MAX_SAMPLES:,} samples.")
    return msgspec.structs.asdict(receive(battery, samples))
