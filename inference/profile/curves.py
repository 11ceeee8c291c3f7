"""Fit flow to valve and pressure, through whatever faults the history holds."""

from dataclasses import dataclass
from math import hypot, isnan, nan, sqrt

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from inference.profile.statistics import (
    Floats,
    block_means,
    robust_spread,
    white_noise,
)
from inference.profile.traits import (
    LEAST_PRESSURE,
    ORIFICE_PRESSURE_POWER,
    TYPICAL_VALVE_POWER,
    FlowCurve,
)
from stoveops.process.phases import GAS_FLOWING, VALVE_OPEN
from stoveops.process.valves import follow

BLOCK_SECONDS = 30.0  # means over this long are nearly free of noise, which would flatten slopes
LEAST_BLOCKS = 20
KNOTS = 7
LEAST_HALF_SPAN = 0.05  # of the knots, in log opening, for a valve that never moved
POWER_RANGE = (0.2, 4.0)  # of flow against opening; outside it the fit is not of a valve
PRESSURE_POWER_RANGE = (0.2, 1.2)
# How far a real valve may be from the typical one, and how fast its power changes along the curve.
POWER_DOUBT, PRESSURE_POWER_DOUBT, BEND_DOUBT = 0.6, 0.1, 0.15
BLOCKS_PER_INDEPENDENT_ERROR = 10  # a meter's error lasts for minutes
BRIEF_BLOCKS = 30  # an error that outlasts a quarter of an hour is creep
LEAST_WANDER = 0.001
WORST_WANDER = 0.08  # a meter that follows its valve no better than this teaches nothing
TUKEY_CUTOFF = 4.685
BACKLASH_TRIALS = (0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.3, 1.6, 2.0)  # %
DAMPING_TRIALS = (0.01, 2.0, 4.0, 8.0, 15.0)  # s
BACKLASH_EVIDENCE = 0.98  # backlash must cut the error to this share to be believed


@dataclass(frozen=True, slots=True)
class LineRecord:
    """The settled firing of one gas or air line."""

    time: Floats
    valve: Floats
    pressure: Floats
    flow: Floats


def fit_curve(line: LineRecord, usual_pressure: float) -> tuple[FlowCurve, float] | None:
    """The line's curve and its valve's backlash, or None when its meter says too little."""
    pressure = line.pressure if np.isfinite(line.pressure).any() else usual_pressure
    usable = (line.valve > VALVE_OPEN) & (line.flow > GAS_FLOWING) & (pressure > LEAST_PRESSURE)
    usable &= ~_frozen(line.flow, line.time)
    time, valve = line.time[usable], line.valve[usable]
    if len(np.unique(time // BLOCK_SECONDS)) < LEAST_BLOCKS:
        return None
    log_pressure = np.log(np.broadcast_to(pressure, usable.shape)[usable] / usual_pressure)
    log_flow = np.log(line.flow[usable])
    curve, error = _fit(time, valve, log_pressure, log_flow, usual_pressure)
    if curve.wander > WORST_WANDER:
        return None
    if backlash := _backlash(time, valve, log_flow, error, curve.gain(float(np.median(valve)))):
        disc = through_backlash(valve, backlash)
        curve, _ = _fit(time, disc, log_pressure, log_flow, usual_pressure)
    return curve, backlash


def _fit(
    time: Floats, opening: Floats, log_pressure: Floats, log_flow: Floats, usual_pressure: float
) -> tuple[FlowCurve, Floats]:
    """The curve, and each reading's error from it."""
    blocks = block_means(time, BLOCK_SECONDS, np.log(opening), log_pressure, log_flow)
    knots, log_flows, power, wander = _fit_blocks(*blocks)
    curve = FlowCurve(tuple(knots.tolist()), tuple(log_flows.tolist()), usual_pressure, power)
    error = log_flow - np.log(curve.flows(opening, usual_pressure * np.exp(log_pressure)))
    (means,) = block_means(time, BLOCK_SECONDS, error)
    brief = robust_spread(means[BRIEF_BLOCKS:] - means[:-BRIEF_BLOCKS]) / sqrt(2) or wander
    creep = sqrt(max(wander**2 - brief**2, 0.0))
    travel = robust_spread(blocks[0] - np.median(blocks[0]))
    evidence = travel * sqrt(len(means) / BLOCKS_PER_INDEPENDENT_ERROR) / max(wander, LEAST_WANDER)
    quality = {"noise": white_noise(error), "wander": wander, "creep": creep}
    power_doubt = 1 / hypot(1 / POWER_DOUBT, evidence)
    return replace(curve, metered=True, power_doubt=power_doubt, **quality), error


def _frozen(values: Floats, time: Floats) -> NDArray[np.bool_]:
    """Readings in a spell of one value that is far longer than this signal's usual spells."""
    changed = np.diff(values, prepend=np.nan) != 0
    spell = np.cumsum(changed) - 1
    lengths = np.bincount(spell)
    return lengths[spell] > max(10, 10 * np.median(lengths)) if len(time) else changed


def _fit_blocks(
    log_valve: Floats, log_pressure: Floats, log_flow: Floats
) -> tuple[Floats, Floats, float, float]:
    """Knots, their log flows, the pressure's power and the wander, by Tukey's reweighting."""
    low, high = np.percentile(log_valve, (0.5, 99.5))
    half_span = max((high - low) / 2, LEAST_HALF_SPAN)
    knots = (low + high) / 2 + np.linspace(-half_span, half_span, KNOTS)
    spacing = knots[1] - knots[0]
    # The unknowns are the flow at the first knot, each segment's power and the pressure's power.
    reach = log_valve[:, None] - knots[:-1]
    reach[:, 1:] = np.maximum(reach[:, 1:], 0)
    reach[:, :-1] = np.minimum(reach[:, :-1], spacing)
    design = np.column_stack([np.ones_like(log_valve), reach, log_pressure])
    prior, prior_values = _prior()

    # Start from the typical shape through the densest half of the data, which faults cannot drag.
    error = log_flow - TYPICAL_VALVE_POWER * log_valve - ORIFICE_PRESSURE_POWER * log_pressure
    error -= np.median(error)
    for round_ in range(20):
        wander = max(robust_spread(error), LEAST_WANDER)
        cutoff = (1.0 if round_ < 10 else TUKEY_CUTOFF) * wander
        weight = np.maximum(1 - (error / cutoff) ** 2, 0) / wander
        weight /= np.sqrt(BLOCKS_PER_INDEPENDENT_ERROR)
        solved = np.linalg.lstsq(
            np.vstack([design * weight[:, None], prior]),
            np.concatenate([log_flow * weight, prior_values]),
        )[0]
        error = log_flow - design @ solved
    rises = np.clip(solved[1:-1], *POWER_RANGE) * spacing
    log_flows = solved[0] + np.concatenate([[0], np.cumsum(rises)])
    power = float(np.clip(solved[-1], *PRESSURE_POWER_RANGE))
    error = log_flow - power * log_pressure - np.interp(log_valve, knots, log_flows)
    return knots, log_flows + np.median(error), power, robust_spread(error - np.median(error))


def _prior() -> tuple[Floats, Floats]:
    """Extra equations that hold the fit to a smooth, ordinary valve where the data are silent."""
    unknowns = np.eye(KNOTS + 1)
    powers = unknowns[1:-1]
    bends = np.diff(powers, axis=0)
    rows = [
        powers.mean(axis=0) / POWER_DOUBT,
        unknowns[-1] / PRESSURE_POWER_DOUBT,
        *bends / BEND_DOUBT,
    ]
    values = [TYPICAL_VALVE_POWER / POWER_DOUBT, ORIFICE_PRESSURE_POWER / PRESSURE_POWER_DOUBT]
    return np.array(rows), np.concatenate([values, np.zeros(len(bends))])


def _backlash(time: Floats, valve: Floats, log_flow: Floats, error: Floats, gain: float) -> float:
    """The play that best explains the error. A damped meter mimics play, so damping is tried."""
    period = float(np.median(np.diff(time)))

    def cost(log_soft: Floats, damping: float) -> float:
        kernel = np.exp(-np.arange(0, 5 * damping, period) / damping)
        shown = np.convolve(log_soft, kernel / kernel.sum())[: len(log_soft)]
        return white_noise(*block_means(time, BLOCK_SECONDS, log_flow - shown))

    costs = []
    for play in BACKLASH_TRIALS:
        log_soft = log_flow - error + gain * (through_backlash(valve, play) - valve)
        costs.append(min(cost(log_soft, damping) for damping in DAMPING_TRIALS))
    best = int(np.argmin(costs))
    return BACKLASH_TRIALS[best] if costs[best] < BACKLASH_EVIDENCE * costs[0] else 0.0


def through_backlash(positions: Floats, backlash: float) -> Floats:
    """Where the disc is, behind a measured position. A missing position stays missing."""
    if not backlash:
        return positions
    moves = np.flatnonzero(np.diff(positions, prepend=np.nan) != 0)
    disc, discs = nan, []
    for position in positions[moves].tolist():
        disc = position if isnan(disc) else follow(disc, position, backlash / 2)
        discs.append(disc)
    return np.repeat(discs, np.diff(moves, append=len(positions)))
