"""Fit a battery's profile to its history."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inference.profile.curves import LineRecord, fit_curve, through_backlash
from inference.profile.dynamics import dome_response, signal_traits, valve_speed
from inference.profile.statistics import Floats, median_or, resting_noise
from inference.profile.traits import (
    BLAST_SIGNALS,
    LEAST_PRESSURE,
    FlowCurve,
    Profile,
    StoveProfile,
    ValveTraits,
)
from inference.profile.transfer import covering, mean_curve
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.history import History, StoveHistory
from stoveops.process.phases import VALVE_OPEN
from stoveops.process.signals import SIGNALS, Phase
from stoveops.process.site import Site

LINES = ("gas", "air")
LEAST_BURN_HOURS = 0.5  # of settled firing; a stove with less borrows from its neighbours
SETTLING_SECONDS = 120.0  # after light-off, valves and meters have caught up
SHUTTING_SECONDS = 60.0  # some plants still say on_gas while the valves shut
CAP_MARGIN = 10.0  # °C below target, within which a stove may be run lean on purpose
LEAST_UNCAPPED_SHARE = 0.05
# With no meter, the usual firing is called this. The size is a mid-sized stove's, for display.
RELATIVE_GAS_FLOW = 40_000.0
RELATIVE_RATIO = 0.65
STAND_IN_PRESSURE = 5.0  # kPa; with no gauge every flow is taken at it, so it cancels


@dataclass(frozen=True, slots=True)
class _Firing:
    """One stove's history, cut up for fitting."""

    record: StoveHistory
    settled: list[StoveHistory]  # the burns without their ends
    hours: float

    def column(self, signal: str) -> Floats:
        return np.concatenate([burn[signal] for burn in self.settled])

    @property
    def time(self) -> Floats:
        return np.concatenate([burn.time for burn in self.settled])

    def line(self, line: str) -> LineRecord:
        parts = (self.column(f"{line}_{part}") for part in ("valve", "pressure", "flow"))
        return LineRecord(self.time, *parts)

    def usual_valve(self, line: str) -> float:
        valve = self.column(f"{line}_valve")
        return median_or(valve[valve > VALVE_OPEN], 50.0)

    def usual_pressure(self, line: str) -> float:
        pressure = self.column(f"{line}_pressure")
        return median_or(pressure[pressure > LEAST_PRESSURE], STAND_IN_PRESSURE)


def fit_profile(site: Site, history: History) -> Profile:
    firings = {
        name: firing
        for name in site.battery.stoves
        if name in history and (firing := _cut(site, history[name])).hours >= LEAST_BURN_HOURS
    }
    if not firings:
        raise InputError(
            say(
                "No stove has {least:.0f} minutes on gas with its gas valve's position "
                "in this history, so there is nothing to learn from.",
                least=LEAST_BURN_HOURS * 60,
            )
        )
    fits = {
        (name, line): fit_curve(firing.line(line), firing.usual_pressure(line))
        for name, firing in firings.items()
        for line in LINES
    }
    fitted = {}
    for name, firing in firings.items():
        curves = {line: _own_or_borrowed(fits, name, line) for line in LINES}
        backlash = {line: fit[1] if (fit := fits[name, line]) else 0.0 for line in LINES}
        fitted[name] = _fit_stove(site, firing, _assume_missing(site, firing, curves), backlash)
    return covering(site, Profile(fitted))


def settled_burns(site: Site, record: StoveHistory) -> list[StoveHistory]:
    """The burns, without the ends in which valves stroke."""
    burns = record.runs(Phase.ON_GAS, site.gap_seconds)
    settling = max(SETTLING_SECONDS, site.limits.light_off_seconds)
    trimmed = (b.between(b.time[0] + settling, b.time[-1] - SHUTTING_SECONDS) for b in burns)
    return [burn for burn in trimmed if len(burn) > 1]


def _cut(site: Site, record: StoveHistory) -> _Firing:
    settled = settled_burns(site, record)
    seconds = sum(np.diff(b.time)[b["gas_valve"][1:] > VALVE_OPEN].sum() for b in settled)
    return _Firing(record, settled, float(seconds) / 3600)


def _own_or_borrowed(
    fits: dict[tuple[str, str], tuple[FlowCurve, float] | None], stove: str, line: str
) -> FlowCurve | None:
    if own := fits[stove, line]:
        return own[0]
    others = [fit[0] for (_, other_line), fit in fits.items() if fit and other_line == line]
    return mean_curve(others) if others else None


def _assume_missing(
    site: Site, firing: _Firing, curves: dict[str, FlowCurve | None]
) -> tuple[FlowCurve, FlowCurve]:
    """The gas and air curves. One with no meter is scaled to give a plausible usual ratio."""
    bounds = site.limits.air_gas_ratio
    ratio = sum(bounds) / 2 if bounds else RELATIVE_RATIO

    def typical(line: str, flow: float) -> FlowCurve:
        return FlowCurve.typical(firing.usual_valve(line), firing.usual_pressure(line), flow)

    gas, air = curves["gas"], curves["air"]
    if gas is None:
        flow = air.flow(firing.usual_valve("air")) / ratio if air else RELATIVE_GAS_FLOW
        gas = typical("gas", flow)
    return gas, air or typical("air", gas.flow(firing.usual_valve("gas")) * ratio)


def _fit_stove(
    site: Site, firing: _Firing, curves: tuple[FlowCurve, FlowCurve], backlash: dict[str, float]
) -> StoveProfile:
    gas_valve, air_valve = (
        ValveTraits(
            usual=firing.usual_valve(line),
            backlash=backlash[line],
            speed=valve_speed(firing.record.time, firing.record[f"{line}_valve"]),
            noise=resting_noise(firing.column(f"{line}_valve")),
        )
        for line in LINES
    )
    blows = firing.record.runs(Phase.ON_BLAST, site.gap_seconds)
    signals = {
        name: traits
        for name in SIGNALS
        if (traits := signal_traits(blows if name in BLAST_SIGNALS else firing.settled, name))
    }
    # From the curves and not the meters, so that a meter's faults do not count.
    gas, air = (
        _soft_flow(firing, line, curve, backlash[line])
        for line, curve in zip(LINES, curves, strict=True)
    )
    ratios = np.where(firing.column("gas_valve") > VALVE_OPEN, air / gas, np.nan)
    dome = firing.column("dome_temp")
    lag, dead_time = dome_response(firing.time, ratios, dome)
    ratio = _usual_ratio(ratios, dome < site.limits.dome_target - CAP_MARGIN)
    return StoveProfile(*curves, gas_valve, air_valve, ratio, lag, dead_time, signals, firing.hours)


def _soft_flow(firing: _Firing, line: str, curve: FlowCurve, backlash: float) -> Floats:
    valve = firing.column(f"{line}_valve")
    if np.isnan(valve).all():
        valve = np.full_like(valve, firing.usual_valve(line))
    return curve.flows(through_backlash(valve, backlash), firing.column(f"{line}_pressure"))


def _usual_ratio(ratios: Floats, uncapped: NDArray[np.bool_]) -> float:
    overall = median_or(ratios, RELATIVE_RATIO)
    enough = uncapped.mean() >= LEAST_UNCAPPED_SHARE
    return median_or(ratios[uncapped], overall) if enough else overall
