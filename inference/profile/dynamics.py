"""How fast a stove's signals and valves move, and how long they rest."""

import numpy as np

from inference.profile.statistics import Floats, finite, resting_noise, white_noise
from inference.profile.traits import SignalTraits
from stoveops.process.history import StoveHistory

# The middle of what stove thermocouples show, for a history with no light-off to measure.
TYPICAL_DOME_LAG, TYPICAL_DOME_DEAD_TIME = 40.0, 10.0  # s
TYPICAL_VALVE_SPEED = 100 / 60  # % a second
LIGHT_OFF_SECONDS = 300.0  # several lags, yet short enough for the brickwork to warm in a line
LEAST_LIGHT_OFF_RISE = 10.0  # °C
LAG_TRIALS = np.geomspace(5, 180, 40)
DEAD_TIME_TRIALS = np.arange(0.0, 46.0, 1.5)
LEAST_READINGS = 20


def dome_response(burns: list[StoveHistory]) -> tuple[float, float]:
    """The dome's lag and dead time, from its median rise at light-off."""
    since = np.arange(0, LIGHT_OFF_SECONDS, 3.0)
    rises = []
    for burn in burns:
        start = burn.between(burn.time[0], burn.time[0] + LIGHT_OFF_SECONDS + 60)
        dome = start["dome_temp"]
        if start.time[-1] - start.time[0] >= LIGHT_OFF_SECONDS and np.isfinite(dome).all():
            rise = np.interp(since, start.time - start.time[0], dome - dome[0])
            if rise[-1] > LEAST_LIGHT_OFF_RISE:
                rises.append(rise)
    if not rises:
        return TYPICAL_DOME_LAG, TYPICAL_DOME_DEAD_TIME
    rise = np.median(rises, axis=0)
    lags, dead_times = (grid.ravel() for grid in np.meshgrid(LAG_TRIALS, DEAD_TIME_TRIALS))
    lit = np.maximum(since - dead_times[:, None], 0)
    designs = np.stack([1 - np.exp(-lit / lags[:, None]), lit], axis=-1)
    fitted = designs @ (np.linalg.pinv(designs) @ rise)[..., None]
    best = np.argmin(((fitted[..., 0] - rise) ** 2).sum(axis=1))
    return round(float(lags[best]), 1), float(dead_times[best])


def valve_speed(time: Floats, valve: Floats) -> float:
    """% a second. Valves run at full speed when they open and shut at changeovers."""
    travel = np.abs(np.diff(valve))
    speeds = finite((travel / np.diff(time))[travel > max(6 * resting_noise(valve), 1.0)])
    return float(np.percentile(speeds, 90)) if len(speeds) else TYPICAL_VALVE_SPEED


def signal_traits(runs: list[StoveHistory], signal: str) -> SignalTraits | None:
    """From the runs in which the signal is at work. None when the stove does not report it."""
    runs = [run for run in runs if np.isfinite(run[signal]).sum() >= LEAST_READINGS]
    if not runs:
        return None
    # A frozen instrument spoils a few runs, so each run has one vote.
    noise = np.median([white_noise(run[signal]) for run in runs])
    still = np.percentile([_longest_still(run.time, run[signal]) for run in runs], 75)
    return SignalTraits(float(noise), float(still))


def _longest_still(time: Floats, values: Floats) -> float:
    changes = time[np.diff(values, prepend=np.nan) != 0]
    return float(np.diff(changes, append=time[-1]).max())
