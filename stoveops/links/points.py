"""From a scan of raw tags to scaled values with quality, and from those to a sample."""

import math
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from stoveops.links.base import Raw, Scan
from stoveops.links.settings import LinkSettings
from stoveops.links.tags import BLAST_MAIN, FAULT, PHASE_FLAGS, SECOND, SENSORS, SHARED, field_of
from stoveops.process.advice import Phrase, say
from stoveops.process.phases import infer_phase
from stoveops.process.signals import SIGNALS, Phase, Reading, Sample
from stoveops.process.site import Site

# Healthy twin thermocouples in one dome differ by 10 to 30 °C.
DUPLICATES_DISAGREE = 50.0  # °C
DIGITS = 4  # decimals kept: finer than any instrument, without float32's false ones
SHOWN_CHARACTERS = 60


class Point(Struct, frozen=True):
    """One tag, understood. `value` is None when it is bad or missing."""

    raw: float | str | None
    value: float | Phase | None
    problem: Phrase | str | None = None  # with a value, it is only a warning
    time: datetime | None = None

    @property
    def quality(self) -> str:
        if self.value is None:
            return "bad" if self.problem else "missing"
        return "uncertain" if self.problem else "good"


Points = dict[str, Point]


def scale_scan(scan: Scan, link: LinkSettings) -> Points:
    points = {name: _scale(name, raw, link) for name, raw in scan.tags.items()}
    for name, point in points.items():
        flag = points.get(name + FAULT)
        if flag and flag.value != 0:
            why = (
                say("the PLC flags a fault") if flag.value else say("its fault flag cannot be read")
            )
            points[name] = replace(point, value=None, problem=why)
    for name, point in points.items():
        first, second = number(points, name), number(points, name + SECOND)
        if first is not None and second is not None and abs(first - second) > DUPLICATES_DISAGREE:
            why = say(
                "{gap:.0f} °C from its duplicate; the higher is used", gap=abs(first - second)
            )
            points[name] = replace(point, problem=why)
    return points


def number(points: Points, name: str) -> float | None:
    value = points[name].value if name in points else None
    return None if isinstance(value, Phase) else value


def _scale(name: str, raw: Raw, link: LinkSettings) -> Point:
    shown = int(raw.value) if isinstance(raw.value, bool) else raw.value
    if isinstance(shown, str) or (shown is not None and not math.isfinite(shown)):
        shown = str(shown)[:SHOWN_CHARACTERS]
    if raw.problem or raw.value is None:
        return Point(shown, None, raw.problem, raw.time)
    try:
        value = (
            _phase(raw.value, link) if field_of(name) == "phase" else _value(name, raw.value, link)
        )
    except ValueError as error:
        return Point(shown, None, error.args[0], raw.time)
    return Point(shown, value, None, raw.time)


def _phase(raw: float | str, link: LinkSettings) -> Phase:
    code = raw if isinstance(raw, str) else f"{raw:.10g}"
    try:
        return link.phases.get(code) or Phase(code)
    except ValueError:
        raise ValueError(say("this state is not in [link.phases]")) from None


def _value(name: str, raw: float | str, link: LinkSettings) -> float:
    try:
        value = float(raw)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(say("not a number"))
    tag = link.tags[name]
    if tag.bit is not None:
        return int(value) >> tag.bit & 1
    signal = SIGNALS.get(SENSORS.get(field_of(name), ""))
    if signal is None:
        return value
    factor, offset = tag.line(name)
    value = round(value * factor + offset, DIGITS)
    if not signal.is_possible(value):
        raise ValueError(say("{value:g} {unit} is not possible", value=value, unit=signal.unit))
    return value


def make_sample(time: datetime, points: Points, site: Site) -> Sample:
    """One reading for each stove that has any tag."""
    tagged = {name.rpartition(".")[0] for name in points}
    stoves = [stove for stove in site.battery.stoves if stove in tagged] or site.battery.stoves
    return Sample(time.astimezone(site.zone), [_reading(stove, points) for stove in stoves])


def _reading(stove: str, points: Points) -> Reading:
    reading = Reading(stove)
    for signal in SIGNALS:
        _measure(reading, signal, [f"{stove}.{signal}", f"{stove}.{signal}{SECOND}"], points)
    stated = stated_phase(stove, points)
    reading.phase = stated or infer_phase(reading)
    for signal in SHARED:
        # What flows in the hot blast main belongs to the stove that is blowing.
        mine = reading.phase is Phase.ON_BLAST or signal not in BLAST_MAIN
        if mine and f"{stove}.{signal}" not in points:
            _measure(reading, signal, [signal], points)
    return reading


def _measure(reading: Reading, signal: str, names: list[str], points: Points) -> None:
    # Of two good sensors the higher counts, since the limits that they guard are upper ones.
    values = [value for name in names if (value := number(points, name)) is not None]
    if values:
        setattr(reading, signal, max(values))
    elif any(points[name].problem for name in names if name in points):
        reading.bad += (signal,)


def stated_phase(stove: str, points: Points) -> Phase | None:
    """The phase by the PLC's state code or flags. None if they are absent, bad or contradictory."""
    if code := points.get(f"{stove}.phase"):
        return code.value if isinstance(code.value, Phase) else None
    flags = {
        flag: points[name].value for flag in PHASE_FLAGS if (name := f"{stove}.{flag}") in points
    }
    raised = [flag for flag, value in flags.items() if value]
    if None in flags.values() or len(raised) > 1:
        return None
    if raised:
        return raised[0]
    return Phase.CHANGEOVER if {Phase.ON_GAS, Phase.ON_BLAST} <= flags.keys() else None
