"""Each tag's raw value, scaled value, quality and age, for the terminal and the tag page."""

from datetime import datetime

from msgspec import Struct

from stoveops.links.points import Point, Points
from stoveops.links.settings import LinkSettings
from stoveops.links.tags import signal_of
from stoveops.process.signals import SIGNALS, Phase
from stoveops.speech import spoken


class TagRow(Struct):
    name: str
    source: str
    raw: str
    value: str
    quality: str
    problem: str
    age_seconds: float  # by the source's time, or else since it was read


def tag_rows(link: LinkSettings, points: Points, read_at: datetime, now: datetime) -> list[TagRow]:
    return [
        TagRow(
            name,
            tag.source + ("" if tag.bit is None else f" bit {tag.bit}"),
            _raw(point),
            _value(name, point),
            point.quality,
            spoken(point.problem),
            (now - (point.time or read_at)).total_seconds(),
        )
        for name, tag in link.tags.items()
        if (point := points.get(name))
    ]


def _raw(point: Point) -> str:
    if point.raw is None or isinstance(point.raw, str):
        return point.raw or ""
    return f"{point.raw:.7g}"


def _value(name: str, point: Point) -> str:
    if point.value is None or isinstance(point.value, Phase):
        return point.value or ""
    if signal := SIGNALS.get(signal_of(name) or ""):
        return f"{point.value:.7g} {signal.unit}"
    return f"{point.value:g}"
