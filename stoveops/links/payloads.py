"""Tags in the JSON payloads of MQTT messages."""

from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from stoveops.links.base import Raw
from stoveops.links.tags import MqttTag
from stoveops.process.advice import say

MAX_PAYLOAD_BYTES = 1_000_000
# 192 is "good" in OPC Classic, which many gateways pass on.
GOOD_QUALITIES = ("good", "ok", "true", "192")
# Seconds since 1970 stay below this until the year 5138, and milliseconds passed it in 1973.
FIRST_MILLISECONDS = 1e11

ABSENT = object()


def decode_payload(payload: bytes) -> Any:
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise ValueError(
            say("the message is larger than {most:,.0f} bytes", most=MAX_PAYLOAD_BYTES)
        )
    try:
        return msgspec.json.decode(payload)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise ValueError(say("the message is not JSON")) from None


def extract(document: Any, tag: MqttTag, time_field: str, zone: ZoneInfo) -> Raw | None:
    """The tag in a decoded payload, or None if this message does not carry it."""
    value = pick(document, tag.field) if tag.field else document
    if value is ABSENT:
        return None
    if not isinstance(value, int | float | str | None):
        return Raw(problem=say("not a single number"))
    if isinstance(value, int) and value.bit_length() > 64:
        return Raw(problem=say("the number is too large"))
    try:
        time = _parse_time(pick(document, tag.time or time_field), zone)
    except (ValueError, OverflowError, OSError):
        return Raw(value, say("its time is neither ISO 8601 nor a count since 1970"))
    if tag.time and time is None:
        return Raw(value, say("the message has no `{field}`", field=tag.time))
    if tag.quality and str(pick(document, tag.quality)).lower() not in GOOD_QUALITIES:
        return Raw(value, say("the source marks it as bad"), time)
    return Raw(value, None, time)


def pick(document: Any, path: str) -> Any:
    """Follow a dotted path through objects and lists. A key may itself contain dots."""
    if isinstance(document, dict) and path in document:
        return document[path]
    if isinstance(document, list):
        document = {str(index): item for index, item in enumerate(document)}
    if isinstance(document, dict):
        for key, inner in document.items():
            if path == key:
                return inner
            if path.startswith(key + "."):
                return pick(inner, path[len(key) + 1 :])
    return ABSENT


def encode_payload(values: dict[str | None, Any]) -> bytes:
    """The JSON object that has each value at its path, or the bare value whose path is None."""
    document: dict[str, Any] = {}
    for path, value in values.items():
        if path is None:
            return msgspec.json.encode(value)
        *parents, key = path.split(".")
        inner = document
        for parent in parents:
            inner = inner.setdefault(parent, {})
        inner[key] = value
    return msgspec.json.encode(document)


def _parse_time(stamp: Any, zone: ZoneInfo) -> datetime | None:
    if stamp is ABSENT or stamp is None:
        return None
    if isinstance(stamp, int | float):
        return datetime.fromtimestamp(stamp / 1000 if stamp > FIRST_MILLISECONDS else stamp, UTC)
    time = datetime.fromisoformat(str(stamp))
    return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
