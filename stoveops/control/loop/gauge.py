"""A stove's air/gas ratio, quick and without noise, and the bounds that it must keep.

Valves and pressures say at once how the ratio changes. The meters, averaged, say where it is.
"""

from math import exp, log

from msgspec import Struct

from inference.profile import StoveProfile
from inference.profile.traits import (
    LEAST_OPENING,
    LEAST_PRESSURE,
    ORIFICE_PRESSURE_POWER,
    TYPICAL_VALVE_POWER,
    FlowCurve,
)
from stoveops.process.advice import Burner
from stoveops.process.phases import GAS_FLOWING
from stoveops.process.site import Limits

RATIO_MARGIN = 0.15  # either side of the usual ratio, unless the site file gives bounds
# Strong gas needs more air than usual just to burn, which would leave none to cap the dome with.
LEAN_STRETCH, STRETCH_DEGREES = 0.25, 20.0  # added to the lean side, by this far over the target
METER_SECONDS = 12.0  # a few samples: halves the meters' noise and hides little
# With no profile, the usual ratio is the mean of the first minute. It then follows the plant
# over hours, and in the end over a day: too slowly for a bad controller to drag its bounds along.
FIRST_SECONDS, FIRST_WEIGHT_SECONDS, USUAL_SECONDS = 60.0, 2 * 3600.0, 86_400.0
LEAST_WORKING_OPENING = 5.0  # %


class Gauge(Struct, array_like=True):
    shape: float | None = None  # log ratio from valves and pressures, on no particular scale
    basis: int = 0  # which signals went into `shape`
    offset: float = 0.0  # log ratio less `shape`
    offset_seconds: float = 0.0  # of meter readings in `offset`
    usual: float = 0.0  # log ratio
    usual_seconds: float = 0.0
    is_soft: bool = False
    stretch: float = 0.0  # of the default lean bound

    @property
    def ratio(self) -> float:
        """The best guess, even with no flow known: then the ratio first found counts as usual."""
        return exp(self.usual if self.shape is None else self.shape + self.offset)

    def bounds(self, limits: Limits) -> tuple[float, float]:
        if limits.air_gas_ratio and self.usual_seconds:
            return limits.air_gas_ratio
        usual = exp(self.usual)
        return usual * (1 - RATIO_MARGIN), usual * (1 + RATIO_MARGIN + self.stretch)

    def know_usual(self, ratio: float) -> None:
        self.usual, self.usual_seconds = log(ratio), USUAL_SECONDS

    def read(
        self, burner: Burner, limits: Limits, profile: StoveProfile | None, seconds: float
    ) -> None:
        """Take in `seconds` more of a settled burn, and fill in the burner's ratio and gains."""
        reading = burner.reading
        burner.gas_gain = _gain(profile.gas if profile else None, reading.gas_valve)
        burner.air_gain = _gain(profile.air if profile else None, reading.air_valve)
        over = 0.0 if reading.dome_temp is None else reading.dome_temp - limits.dome_target
        self.stretch = LEAN_STRETCH * min(max(over / STRETCH_DEGREES, 0.0), 1.0)
        soft = _log_ratio(burner.soft_air_flow, burner.soft_gas_flow)
        metered = _log_ratio(reading.air_flow, reading.gas_flow)
        shape, basis = _typical_shape(burner) if soft is None else (soft, -1)
        if basis != self.basis or self.shape is None:
            self.offset, self.offset_seconds = log(self.ratio) - shape, 0.0
        self.shape, self.basis, self.is_soft = shape, basis, metered is None and soft is not None
        if metered is not None:
            self.offset_seconds = min(self.offset_seconds + seconds, max(METER_SECONDS, seconds))
            self.offset += (metered - shape - self.offset) * seconds / self.offset_seconds
            if profile is None:
                self._learn_usual(metered, seconds)
        elif soft is not None:
            self.offset = self.offset_seconds = 0.0
        if metered is not None or soft is not None:
            burner.ratio, burner.ratio_bounds = self.ratio, self.bounds(limits)

    def _learn_usual(self, metered: float, seconds: float) -> None:
        self.usual_seconds += seconds
        span = self.usual_seconds
        if span > FIRST_SECONDS:
            span = min(span + FIRST_WEIGHT_SECONDS, USUAL_SECONDS)
        self.usual += (metered - self.usual) * seconds / span


def _log_ratio(air: float | None, gas: float | None) -> float | None:
    if air is None or gas is None or gas < GAS_FLOWING or air < 1:
        return None
    return log(air / gas)


def _typical_shape(burner: Burner) -> tuple[float, int]:
    """The log ratio of a plant with ordinary valves, and a bit for each signal that was there."""
    reading = burner.reading
    shape, basis = 0.0, 0
    for value, least, power in (
        (reading.air_valve, LEAST_OPENING, TYPICAL_VALVE_POWER),
        (reading.gas_valve, LEAST_OPENING, -TYPICAL_VALVE_POWER),
        (reading.air_pressure, LEAST_PRESSURE, ORIFICE_PRESSURE_POWER),
        (reading.gas_pressure, LEAST_PRESSURE, -ORIFICE_PRESSURE_POWER),
    ):
        basis = 2 * basis + (value is not None)
        if value is not None:
            shape += power * log(max(value, least))
    return shape, basis


def _gain(curve: FlowCurve | None, position: float | None) -> float:
    position = max(50.0 if position is None else position, LEAST_WORKING_OPENING)
    return curve.gain(position) if curve else TYPICAL_VALVE_POWER / position
