"""What static/js/trends/figure.js draws. Times are in ms since 1970, and NaN is sent as null."""

from typing import Any

import msgspec
from msgspec import Struct

from dashboard.words import number, signal_label
from stoveops.process.signals import SIGNALS
from stoveops.process.site import Site

# The least that an axis spans, by unit, so that an instrument's noise never fills a pane.
LEAST_SPANS = {"°C": 20, "%": 4, "kPa": 1, "Nm³/h": 4000}


class Line(Struct, kw_only=True):
    """A NaN in `y` is a gap. A line of buckets has each one's extremes in `low` and `high`."""

    x: list[int]
    y: list[float]
    low: list[float] | None = None
    high: list[float] | None = None
    step: int = 0  # the width of a bucket, whose `x` is its middle
    reach: int  # how far from its time a point still gives the line's value
    summary: tuple[float, float, float] | None = None  # lowest, mean and highest
    label: str = ""
    pen: int = 1
    dash: str = "solid"


class Pane(Struct):
    title: str
    unit: str
    decimals: int
    least_span: float
    limits: list[float]
    lines: list[Line]
    weight: int = 1  # its share of the chart's height

    @classmethod
    def of_signal(cls, signal: str, site: Site, lines: list[Line]) -> "Pane":
        limits = {
            "dome_temp": [site.limits.dome_max],
            "waste_gas_temp": [site.limits.waste_gas_max],
            "gas_pressure": [site.limits.gas_pressure_min],
        }
        about = SIGNALS[signal]
        scale = about.unit, about.decimals, LEAST_SPANS[about.unit]
        return cls(signal_label(signal), *scale, limits.get(signal, []), lines)

    @property
    def rows(self) -> list[tuple[Line, list[str]]]:
        """For the table beside the chart."""
        return [
            (line, [number(value, self.decimals) for value in line.summary or [None] * 3])
            for line in self.lines
        ]


class Run(Struct, array_like=True):
    start: int
    end: int
    text: str
    shade: str


class Strip(Struct):
    """A row of states, such as a stove's phases."""

    label: str
    runs: list[Run]


class Mark(Struct):
    time: int
    row: str  # the label of the row of marks that it goes in
    symbol: str  # one of plotly's
    tone: str
    title: str
    detail: str = ""
    who: str = ""


class Chart(Struct):
    first: int
    end: int
    zone: str
    panes: list[Pane]
    strips: list[Strip]
    marks: list[Mark]

    @property
    def has_readings(self) -> bool:
        return any(line.summary for pane in self.panes for line in pane.lines)


def encode(value: Any) -> bytes:
    return msgspec.json.encode(value, enc_hook=str.__str__)  # rendered HTML is a kind of str


def for_script(value: Any) -> Any:
    """`json_script` would write NaN, which is not JSON."""
    return msgspec.json.decode(encode(value))
