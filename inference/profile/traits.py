"""The fitted description of a battery. It is stored as JSON and read on every tick."""

from bisect import bisect
from math import exp, log
from typing import Self

import numpy as np
from msgspec import Struct

from inference.profile.statistics import Floats
from stoveops.process.advice import Burner

# Flow goes as opening^1 through a linear valve, and about opening^2 through an equal-percentage
# or butterfly valve at mid-travel. Line resistance lowers both.
TYPICAL_VALVE_POWER = 1.3
ORIFICE_PRESSURE_POWER = 0.5
# Floors that keep logarithms finite. No stove fires at either.
LEAST_OPENING = 0.5  # %
LEAST_PRESSURE = 0.05  # kPa
BLAST_SIGNALS = ("blast_temp", "blast_flow", "outlet_temp")  # at work only on blast


class FlowCurve(Struct, frozen=True):
    """Flow from valve and pressure, on the meter's scale.

    The curve rises through its knots in straight lines on log-log axes, and carries on along its
    end segments, so it can be inverted anywhere.
    """

    log_valves: tuple[float, ...]  # the first and last span the openings seen
    log_flows: tuple[float, ...]  # at `pressure`
    pressure: float  # the usual one, kPa
    pressure_power: float = ORIFICE_PRESSURE_POWER
    metered: bool = False  # False: the shape is assumed, and the scale is only relative
    noise: float = 0.0  # of one meter reading about the curve, as a fraction
    wander: float = 0.0  # of half-minute means about the curve, as a fraction
    creep: float = 0.0  # the part of the wander that lasts for hours, as fouling does
    power_doubt: float = 0.0  # of its slope on log-log axes: large if the valve hardly moved

    @classmethod
    def typical(cls, valve: float, pressure: float, flow: float) -> Self:
        """An ordinary valve's curve through one working point."""
        return cls(
            (log(valve) - 1, log(valve) + 1),
            (log(flow) - TYPICAL_VALVE_POWER, log(flow) + TYPICAL_VALVE_POWER),
            pressure,
        )

    def flow(self, valve: float, pressure: float | None = None) -> float:
        """Nm³/h. With no pressure given, at the usual one."""
        log_flow = along(self.log_valves, self.log_flows, log(max(valve, LEAST_OPENING)))
        return exp(log_flow) * self._pressure_factor(pressure)

    def flows(self, valves: Floats, pressures: Floats) -> Floats:
        """`flow` for columns. A missing pressure is the usual one; a missing valve gives NaN."""
        xs, ys = np.array(self.log_valves), np.array(self.log_flows)
        x = np.log(np.maximum(valves, LEAST_OPENING))
        left = np.searchsorted(xs[1:-1], x)
        log_flows = ys[left] + (x - xs[left]) * (np.diff(ys) / np.diff(xs))[left]
        pressures = np.maximum(np.nan_to_num(pressures, nan=self.pressure), LEAST_PRESSURE)
        return np.exp(log_flows) * (pressures / self.pressure) ** self.pressure_power

    def valve_for(self, flow: float, pressure: float | None = None) -> float:
        """The opening that passes `flow`. It is above 100 when the valve cannot."""
        if flow <= 0:
            return 0.0
        log_flow = log(flow / self._pressure_factor(pressure))
        return exp(along(self.log_flows, self.log_valves, log_flow))

    def scaled_valve(self, valve: float, factor: float) -> float:
        """The opening that passes `factor` times the flow of `valve`, at any one pressure."""
        return self.valve_for(self.flow(valve) * factor)

    def gain(self, valve: float) -> float:
        """The share by which flow rises for each % of travel, at this opening."""
        return log(self.flow(valve + 1) / self.flow(valve))

    def _pressure_factor(self, pressure: float | None) -> float:
        if pressure is None:
            return 1.0
        return (max(pressure, LEAST_PRESSURE) / self.pressure) ** self.pressure_power


def along(xs: tuple[float, ...], ys: tuple[float, ...], x: float) -> float:
    """Linear interpolation that carries on along the end segments."""
    right = bisect(xs, x, 1, len(xs) - 1)
    x0, y0 = xs[right - 1], ys[right - 1]
    return y0 + (x - x0) * (ys[right] - y0) / (xs[right] - x0)


class ValveTraits(Struct, frozen=True):
    usual: float  # % open in a settled burn
    backlash: float  # % that the measured position travels on a reversal before the flow follows
    speed: float  # % a second, the fastest seen
    noise: float = 0.0  # of the measured position, %


class SignalTraits(Struct, frozen=True):
    noise: float  # standard deviation of one reading, in the signal's unit
    still_seconds: float  # the longest that it healthily stays unchanged


class StoveProfile(Struct, frozen=True):
    gas: FlowCurve
    air: FlowCurve
    gas_valve: ValveTraits
    air_valve: ValveTraits
    usual_ratio: float  # air/gas on the scale of the two curves, while the dome is not capped
    dome_lag: float  # s, first order, from flame to dome reading
    dome_dead_time: float  # s
    signals: dict[str, SignalTraits]  # of the signals that the stove reports
    burn_hours: float  # of settled firing that this was fitted to
    transferred: bool = False  # taken from the neighbours, for want of history

    @property
    def metered(self) -> bool:
        return self.gas.metered and self.air.metered

    @property
    def usual_flows(self) -> tuple[float, float]:
        """Of gas and air."""
        air = self.air.flow(self.air_valve.usual)
        return air / self.usual_ratio, air

    def flows(self, burner: Burner) -> tuple[float, float] | None:
        """Of gas and air on these curves' scale, which a meter fitted since may not share."""
        reading = burner.reading
        gas = burner.soft_gas_flow if self.gas.metered else None
        air = burner.soft_air_flow if self.air.metered else None
        if gas is None and reading.gas_valve is not None:
            gas = self.gas.flow(reading.gas_valve, reading.gas_pressure)
        if air is None and reading.air_valve is not None:
            air = self.air.flow(reading.air_valve, reading.air_pressure)
        return None if gas is None or air is None else (gas, air)


class DomeTraits(Struct, frozen=True):
    """How the battery's domes answer the ratio, in the seeker's terms."""

    seen: float  # the share of a change of flame that the dome soon shows
    lag: float  # s
    delay: float  # s
    heat: float  # °C of flame for 1% of the best ratio
    width: float  # % of the ratio over which the peak is rounded
    gas_spread: float  # %


class Profile(Struct, frozen=True):
    stoves: dict[str, StoveProfile]  # every stove of the site
    dome: DomeTraits | None = None  # filled in by `inference.seeking.rehearse`
