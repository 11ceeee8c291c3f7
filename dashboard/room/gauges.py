"""Analog values, set against their limits."""

from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.translation import gettext as _

from dashboard.words import Tone, number, percent_along, signal_label
from stoveops.control.desk import Finding
from stoveops.control.loop.cutback import nearness
from stoveops.process.advice import Valves
from stoveops.process.signals import SIGNALS, Phase
from stoveops.process.site import Limits

Range = tuple[float, float]

TEMPERATURE_SCALE = (-300, 30)  # °C about the limit: a whole cycle's swing, and room to go over
PRESSURE_SCALES = (5, 10, 20, 50, 100)  # kPa
USUAL_PRESSURE_AT_MOST = 3  # times the minimum; the scale should not change in normal running
RATIO_MARGIN = 0.25  # of the allowed span, on either side
RATIO_RIPPLE = 0.02  # a ratio that is held at a bound strays this far past it
RATIO_DECIMALS = 3


class Mark(NamedTuple):
    kind: str  # "limit", "target" or "wanted"
    at: float  # % along the scale
    label: str


@dataclass
class Gauge:
    name: str
    label: str
    unit: str
    decimals: int
    value: float | None
    flag: str = ""  # one word for what is abnormal about it
    tone: Tone = Tone.NORMAL
    trusted: bool = True
    scale: Range | None = None
    allowed: Range = (0, 0)  # % along the scale: where it starts, and its width
    marks: list[Mark] = field(default_factory=list)

    @property
    def text(self) -> str:
        return number(self.value, self.decimals)

    @property
    def at(self) -> float | None:
        if self.value is None or self.scale is None or not self.trusted:
            return None
        return percent_along(self.value, *self.scale)

    def set_scale(self, scale: Range, low: float | None, high: float | None) -> None:
        self.scale = scale
        start = 0 if low is None else self.mark("limit", low)
        end = 100 if high is None else self.mark("limit", high)
        self.allowed = (start, round(end - start, 2))

    def mark(self, kind: str, value: float) -> float:
        assert self.scale
        at = percent_along(value, *self.scale)
        self.marks.append(Mark(kind, at, f"{round(value, self.decimals):g}"))
        return at

    def raise_flag(self, tone: Tone, flag: str) -> None:
        """A limit that is broken shows even on an instrument that is in doubt."""
        if tone is Tone.ALARM or self.trusted:
            self.tone, self.flag = tone, flag


def gauges_of(
    finding: Finding, limits: Limits, wanted: Valves, envelope: dict[str, Range]
) -> dict[str, Gauge]:
    gauges = {signal: _measured(finding, signal) for signal in SIGNALS}
    gauges["dome_temp"], gauges["waste_gas_temp"] = temperatures_of(finding, limits)
    burning = finding.reading.phase is Phase.ON_GAS
    _valve(gauges["gas_valve"], envelope.get("gas", limits.gas_valve), wanted.gas)
    _valve(gauges["air_valve"], envelope.get("air", limits.air_valve), wanted.air)
    _gas_pressure(gauges["gas_pressure"], limits.gas_pressure_min, burning)
    return gauges | {"ratio": _ratio(finding)}


def temperatures_of(finding: Finding, limits: Limits) -> list[Gauge]:
    dome, waste_gas = _measured(finding, "dome_temp"), _measured(finding, "waste_gas_temp")
    burning = finding.reading.phase is Phase.ON_GAS
    dome_near, waste_gas_near = nearness(limits, finding.reading)
    _temperature(dome, limits.dome_max, dome_near, burning)
    dome.mark("target", limits.dome_target)
    _temperature(waste_gas, limits.waste_gas_max, waste_gas_near, burning)
    return [dome, waste_gas]


def _measured(finding: Finding, name: str) -> Gauge:
    signal, value = SIGNALS[name], getattr(finding.reading, name)
    gauge = Gauge(name, signal_label(name), signal.unit, signal.decimals, value)
    if name in finding.reading.bad or name in finding.outcome.suspect:
        gauge.raise_flag(Tone.WARNING, _("bad") if value is None else _("suspect"))
        gauge.trusted = False
    return gauge


def _temperature(gauge: Gauge, limit: float, near: float, burning: bool) -> None:
    below, above = TEMPERATURE_SCALE
    gauge.set_scale((limit + below, limit + above), None, limit)
    if near > 1:
        gauge.raise_flag(Tone.ALARM, _("over limit"))
    elif near > 0 and burning:
        gauge.raise_flag(Tone.WARNING, _("near limit"))


def _valve(gauge: Gauge, allowed: Range, wanted: float | None) -> None:
    gauge.set_scale((0, 100), *allowed)
    if wanted is not None:
        gauge.mark("wanted", wanted)


def _gas_pressure(gauge: Gauge, lowest: float, burning: bool) -> None:
    needed = max(USUAL_PRESSURE_AT_MOST * lowest, gauge.value or 0)
    top = next((top for top in PRESSURE_SCALES if top >= needed), PRESSURE_SCALES[-1])
    gauge.set_scale((0, top), lowest, None)
    if burning and gauge.value is not None and gauge.value < lowest:
        gauge.raise_flag(Tone.ALARM, _("low"))


def _ratio(finding: Finding) -> Gauge:
    outcome = finding.outcome
    label = _("Air/gas, est.") if outcome.ratio_is_soft else _("Air/gas")
    gauge = Gauge("ratio", label, "", RATIO_DECIMALS, outcome.ratio)
    if outcome.ratio_bounds:
        rich, lean = outcome.ratio_bounds
        margin = RATIO_MARGIN * (lean - rich)
        gauge.set_scale((rich - margin, lean + margin), rich, lean)
        low, high = rich * (1 - RATIO_RIPPLE), lean * (1 + RATIO_RIPPLE)
        if outcome.ratio is not None and not low <= outcome.ratio <= high:
            gauge.raise_flag(Tone.WARNING, _("rich") if outcome.ratio < rich else _("lean"))
    return gauge
