"""How fast a stove's signals and valves move, and how long they rest."""

import numpy as np

from inference.profile.statistics import Floats, finite, resting_noise, white_noise
from inference.profile.traits import SignalTraits
from stoveops.process.history import StoveHistory

# The middle of what stove thermocouples show, for a history that does not show it.
TYPICAL_DOME_LAG, TYPICAL_DOME_DEAD_TIME = 40.0, 10.0  # s
TYPICAL_VALVE_SPEED = 100 / 60  # % a second
LEAST_READINGS = 20
STEP_SECONDS = 3.0
# The dome's gain changes, even in sign, as the gas does, so each window has a gain of its own.
WINDOW_STEPS, RUN_IN_STEPS, MOST_WINDOWS = 160, 60, 200
CHANGE_STEPS = 5  # changes over this long stand above noise, and below the gas's own wander
LAG_TRIALS = np.geomspace(8, 120, 20)
DEAD_STEP_TRIALS = range(11)
LEAST_WINDOWS = 10
LEAST_EVIDENCE = 0.05  # by which the best trial's log error must beat the worst's, per window


def dome_response(time: Floats, ratio: Floats, dome: Floats) -> tuple[float, float]:
    """The lag and dead time through which the dome best follows the air/gas ratio."""
    ratios, domes = _windows(time, np.log(ratio), dome)
    if ratios.shape[1] < LEAST_WINDOWS:
        return TYPICAL_DOME_LAG, TYPICAL_DOME_DEAD_TIME
    ratios -= ratios[:RUN_IN_STEPS].mean(axis=0)
    inputs = np.stack([ratios, ratios**2], axis=-1)
    rises = _changes(domes, 0)
    errors = np.array(
        [
            [_log_error(_changes(lagged, dead), rises) for dead in DEAD_STEP_TRIALS]
            for lagged in (_lagged(inputs, lag) for lag in LAG_TRIALS)
        ]
    )
    if np.ptp(errors) < LEAST_EVIDENCE:
        return TYPICAL_DOME_LAG, TYPICAL_DOME_DEAD_TIME
    lag, dead = np.unravel_index(np.argmin(errors), errors.shape)
    return round(float(LAG_TRIALS[lag]), 1), float(dead * STEP_SECONDS)


def _windows(time: Floats, ratio: Floats, dome: Floats) -> tuple[Floats, Floats]:
    """Unbroken, evenly sampled stretches, one to a column."""
    known = np.isfinite(ratio) & np.isfinite(dome)
    if known.sum() < LEAST_READINGS:
        return np.empty((0, 0)), np.empty((0, 0))
    time, ratio, dome = time[known], ratio[known], dome[known]
    stride = WINDOW_STEPS * STEP_SECONDS
    starts = np.unique(time // stride) * stride
    grid = starts + STEP_SECONDS * np.arange(RUN_IN_STEPS + WINDOW_STEPS)[:, None]
    after = np.searchsorted(time, grid).clip(1, len(time) - 1)
    span = time[after] - time[after - 1]
    unbroken = (span <= 4 * np.median(np.diff(time))).all(axis=0) & (grid[-1] <= time[-1])
    grid = grid[:, unbroken][:, -MOST_WINDOWS:]
    return np.interp(grid, time, ratio), np.interp(grid, time, dome)


def _lagged(inputs: Floats, lag: float) -> Floats:
    gain, lagged = 1 - np.exp(-STEP_SECONDS / lag), np.zeros_like(inputs)
    for step in range(1, len(inputs)):
        lagged[step] = lagged[step - 1] + gain * (inputs[step] - lagged[step - 1])
    return lagged


def _changes(values: Floats, dead_steps: int) -> Floats:
    """Each window's changes after its run-in, less their mean, with the windows first."""
    values = values[RUN_IN_STEPS - dead_steps : len(values) - dead_steps]
    changes = values[CHANGE_STEPS:] - values[:-CHANGE_STEPS]
    return np.ascontiguousarray((changes - changes.mean(axis=0)).swapaxes(0, 1))


def _log_error(inputs: Floats, rises: Floats) -> float:
    """What a fit to each window leaves. In logs, so that one wild window cannot rule the rest."""
    across = inputs.swapaxes(1, 2)
    gains = np.linalg.solve(across @ inputs + 1e-15 * np.eye(2), across @ rises[..., None])
    left = rises - (inputs @ gains)[..., 0]
    return float(np.log((left**2).sum(axis=1) + 1e-9).mean())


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
