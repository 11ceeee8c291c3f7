"""The one guard over every source of moves: controllers, supervisors and the cutback."""

from math import isfinite, log
from typing import Self

from msgspec import Struct

from stoveops.control.loop.cutback import too_hot
from stoveops.control.loop.drive import RESOLUTION, Drive, Span
from stoveops.process.advice import Burner, Phrase, Valves, say
from stoveops.process.signals import Phase, Reading
from stoveops.process.site import Limits

NOT_ON_GAS = say("The stove is not on gas.")
LIGHTING = say("The burner has only just been lit.")
SETTLING = say("The burn was joined midway: waiting for the readings to settle.")
NO_GAS_VALVE = say("The gas valve's position is missing or not trusted.")
NO_AIR_VALVE = say("The air valve's position is missing or not trusted.")
LOST = {
    "dome_temp": say("The dome temperature is missing or not trusted: optimising has stopped."),
    "waste_gas_temp": say("The waste-gas temperature is missing or not trusted: holding."),
    "gas_pressure": say("The gas pressure is missing or not trusted: holding."),
}
TOO_RICH = say("The air/gas ratio would pass its rich bound.")
TOO_LEAN = say("The air/gas ratio would pass its lean bound.")


def interlock(limits: Limits, reading: Reading) -> Phrase | None:
    """Why no valve may move, as far as one reading can tell."""
    if reading.phase is not Phase.ON_GAS:
        return NOT_ON_GAS
    if reading.gas_valve is None:
        return NO_GAS_VALVE
    if reading.gas_pressure is not None and reading.gas_pressure < limits.gas_pressure_min:
        template = "Gas pressure is {value:.1f} kPa, below its minimum of {limit:.1f} kPa."
        return say(template, value=reading.gas_pressure, limit=limits.gas_pressure_min)
    return None


def lost_input(reading: Reading, reported: tuple[str, ...]) -> Phrase | None:
    """What the guard cannot see. It always needs the dome, and the rest where they are fitted."""
    for signal, reason in LOST.items():
        if getattr(reading, signal) is None and (signal == "dome_temp" or signal in reported):
            return reason
    return None


def out_of_range(valve: str, span: Span) -> Phrase:
    if valve == "gas":
        return say(
            "The gas valve must stay within {low:g} to {high:g}%.", low=span[0], high=span[1]
        )
    return say("The air valve must stay within {low:g} to {high:g}%.", low=span[0], high=span[1])


def narrowed(span: Span, envelope: Span | None) -> Span:
    return (max(span[0], envelope[0]), min(span[1], envelope[1])) if envelope else span


class Guard(Struct):
    """The room that one burning stove has to move in, now.

    A ratio that is already outside its bounds may come back, but never go further.
    """

    limits: Limits
    gas: float
    air: float | None
    gas_span: Span
    air_span: Span
    gas_gain: float
    air_gain: float
    to_rich: float  # log of the ratio over its rich bound: negative when past it
    to_lean: float
    no_more_gas: Phrase | None  # too hot, or blind to a temperature
    limited: Phrase | None = None  # why the last target was trimmed

    @classmethod
    def around(
        cls,
        limits: Limits,
        burner: Burner,
        ratio: float,
        ratio_bounds: Span,
        blind: Phrase | None,
        envelopes: tuple[Span | None, Span | None] = (None, None),
    ) -> Self:
        reading = burner.reading
        assert reading.gas_valve is not None, "the interlock holds a stove without one"
        return cls(
            limits,
            reading.gas_valve,
            reading.air_valve,
            narrowed(limits.gas_valve, envelopes[0]),
            narrowed(limits.air_valve, envelopes[1]),
            burner.gas_gain,
            burner.air_gain,
            log(ratio / ratio_bounds[0]),
            log(ratio_bounds[1] / ratio),
            too_hot(limits, reading) or blind,
        )

    def bound(self, target: Valves) -> Valves:
        """The nearest target within the ranges and the ratio's bounds."""
        air = self._in_range("air", self.air, target.air, self.air_span)
        air_change = 0.0 if air is None or self.air is None else (air - self.air) * self.air_gain
        gas = self._gas(target.gas, air_change)
        return Valves(gas, self._air(air, self._gas_change(gas)))

    def step(self, target: Valves, gas_drive: Drive, air_drive: Drive) -> Valves:
        """The next write. It is safe even if only one of its two valves obeys."""
        gas = self._gas(target.gas, 0.0)
        if gas is not None:
            self._note_if_stranded("gas", self.gas, self.gas_span)
            gas = gas_drive.next_step(self.limits, self.gas, gas, self.gas_span)
        air = self._in_range("air", self.air, target.air, self.air_span)
        air = self._air(self._air(air, 0.0), self._gas_change(gas))
        if air is not None and self.air is not None:
            self._note_if_stranded("air", self.air, self.air_span)
            air = air_drive.next_step(self.limits, self.air, air, self.air_span)
        return Valves(gas, air)

    def richest_gas(self) -> float:
        return self.gas + self.to_rich / self.gas_gain

    def _note_if_stranded(self, valve: str, position: float, span: Span) -> None:
        """No write lies outside the span, so a valve more than a step outside it stays there."""
        if max(span[0] - position, position - span[1]) > self.limits.valve_step_max:
            self.limited = out_of_range(valve, span)

    def _gas_change(self, gas: float | None) -> float:
        return 0.0 if gas is None else (gas - self.gas) * self.gas_gain

    def _gas(self, gas: float | None, air_change: float) -> float | None:
        gas = self._in_range("gas", self.gas, gas, self.gas_span)
        if gas is None:
            return None
        if gas > self.gas and self.no_more_gas:
            self.limited = self.no_more_gas
            return None
        most = max(self.to_rich + air_change, 0.0) / self.gas_gain
        least = -max(self.to_lean - air_change, 0.0) / self.gas_gain
        return self._in_ratio(self.gas, gas, (least, TOO_LEAN), (most, TOO_RICH))

    def _air(self, air: float | None, gas_change: float) -> float | None:
        if air is None or self.air is None:
            return None
        most = max(self.to_lean + gas_change, 0.0) / self.air_gain
        least = -max(self.to_rich - gas_change, 0.0) / self.air_gain
        return self._in_ratio(self.air, air, (least, TOO_RICH), (most, TOO_LEAN))

    def _in_ratio(
        self,
        position: float,
        target: float,
        least: tuple[float, Phrase],
        most: tuple[float, Phrase],
    ) -> float | None:
        if least[0] <= target - position <= most[0]:
            return target
        change, self.limited = most if target > position else least
        return position + change if abs(change) >= RESOLUTION else None

    def _in_range(
        self, valve: str, position: float | None, target: float | None, span: Span
    ) -> float | None:
        if target is None or not isfinite(target):
            return None
        if position is None:
            self.limited = NO_AIR_VALVE
            return None
        if span[0] <= target <= span[1]:
            return target
        self.limited = out_of_range(valve, span)
        edge = min(max(target, span[0]), span[1])
        leads_on = span[0] <= span[1] and min(position, target) <= edge <= max(position, target)
        return edge if leads_on else None
