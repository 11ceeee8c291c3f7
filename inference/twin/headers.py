"""Fit how the gas and air mains sag under load, and how they wander."""

import numpy as np

from inference.profile import Profile
from inference.profile.statistics import Floats, finite
from inference.profile.traits import LEAST_PRESSURE
from inference.twin.model import PRESSURE_MEMORIES, Header
from inference.twin.table import air_positions, slot_means
from stoveops.process.history import PHASE_CODES, History
from stoveops.process.signals import Phase

LAGS = np.geomspace(3, 7200, 24)  # s, at which the wander is measured
LEAST_PAIRS = 20
STEEPEST_DROOP = 0.5
OUTLIER_PERCENTILE = 99.8  # changes above it are dips and faults, which are not everyday wander


def fit_header(line: str, profile: Profile, history: History, period: float) -> Header:
    """`line` is gas or air, and `period` the seconds between readings."""
    pressure, load = _pressure_and_load(line, profile, history, period)
    known = np.isfinite(pressure)
    if known.sum() < LEAST_PAIRS:
        return Header(0.0, 0.0, (0.0,) * len(PRESSURE_MEMORIES))
    usual_load = float(load[known] @ load[known] / load[known].sum())
    extra = load[known] - load[known].mean()
    # The 1 keeps the slope small where the load never changes.
    droop = float(np.clip(-(extra @ pressure[known]) / (extra @ extra + 1), 0, STEEPEST_DROOP))
    return Header(droop, usual_load, _wander(pressure + droop * load, period))


def _pressure_and_load(
    line: str, profile: Profile, history: History, period: float
) -> tuple[Floats, Floats]:
    """On one clock: the main's log pressure at the burning stoves, and how many they are."""
    start = min(record.time[0] for record in history.values())
    count = round((max(record.time[-1] for record in history.values()) - start) / period) + 1
    load, pressure = np.zeros(count), np.full(count, np.nan)
    for name, record in history.items():
        stove = profile.stoves[name]
        slots = np.rint((record.time - start) / period).astype(np.intp)
        # The air valve stands for the load. The gas valve would not do: it answers the pressure.
        firing = np.minimum(air_positions(stove, record) / stove.air_valve.usual, 1.0)
        lit = record.phase == PHASE_CODES[Phase.ON_GAS]
        load += np.nan_to_num(slot_means(slots, firing * lit, count))
        gauge = np.where(lit, np.maximum(record[f"{line}_pressure"], LEAST_PRESSURE), np.nan)
        own = slot_means(slots, np.log(gauge / getattr(stove, line).pressure), count)
        pressure = np.where(np.isfinite(pressure), pressure, own)
    return pressure, load


def _wander(pressure: Floats, period: float) -> tuple[float, ...]:
    """Match the variogram with white noise and one random drift for each memory."""
    from scipy.optimize import nnls  # 35 MB, which a server that only runs a twin can do without

    lags, halves = [], []
    for steps in np.unique(np.ceil(LAGS / period).astype(int)):
        squares = finite(pressure[steps:] - pressure[:-steps]) ** 2
        if len(squares) >= LEAST_PAIRS and squares.any():
            lags.append(steps * period)
            halves.append(
                np.minimum(squares, np.percentile(squares, OUTLIER_PERCENTILE)).mean() / 2
            )
    if not lags or not all(halves):
        return (0.0,) * len(PRESSURE_MEMORIES)
    shapes = 1 - np.exp(-np.divide.outer(lags, PRESSURE_MEMORIES))
    design = np.column_stack([shapes, np.ones(len(lags))]) / np.array(halves)[:, None]
    variances, _ = nnls(design, np.ones(len(lags)))
    return tuple(np.sqrt(variances[:-1]).tolist())
