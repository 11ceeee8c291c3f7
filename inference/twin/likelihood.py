"""Find the most probable figures for a model, and how sure they are."""

from collections.abc import Callable

import numpy as np

from inference.profile.statistics import Floats

ROUNDS = 20
NUDGE = 0.01  # for slopes
WORTHWHILE_GAIN = 1.0  # of log probability in a round
LONGEST_STEP = 1.5
SHARES = (1.0, 2.0, 4.0, 8.0)  # of Newton's step, tried while each does better
RETREATS = (0.4, 0.1)


def maximise(likelihoods: Callable[[Floats], Floats], count: int) -> tuple[Floats, Floats, Floats]:
    """The best of `count` figures under a standard normal prior, their errors, and the slopes.

    `likelihoods` gives the log likelihood of each independent stretch of data. The spread of their
    slopes stands in for the curvature (BHHH), so this takes a fraction of a general optimiser's
    calls, and the standard errors come free.
    """
    unit = np.eye(count)
    point = np.zeros(count)
    for _ in range(ROUNDS):
        here = likelihoods(point)
        slopes = np.stack([(likelihoods(point + NUDGE * axis) - here) / NUDGE for axis in unit], -1)
        flat = slopes.reshape(-1, count)
        centred = flat - flat.mean(axis=0)
        covariance = np.linalg.inv(centred.T @ centred + unit)
        step = covariance @ (flat.sum(axis=0) - point)
        point, gain = _search(likelihoods, point, step, here.sum() - point @ point / 2)
        if gain < WORTHWHILE_GAIN:
            break
    return point, np.sqrt(np.diag(covariance)), slopes


def _search(
    likelihoods: Callable[[Floats], Floats], start: Floats, step: Floats, before: float
) -> tuple[Floats, float]:
    """Far from the answer Newton's step is too timid, so longer ones are tried."""
    best, best_gain = start, 0.0
    for share in (*SHARES, *RETREATS):
        if share < 1 and best_gain > 0:
            break
        trial = start + np.clip(share * step, -LONGEST_STEP, LONGEST_STEP)
        gain = likelihoods(trial).sum() - trial @ trial / 2 - before
        if gain > best_gain:
            best, best_gain = trial, gain
        elif best_gain > 0:
            break
    return best, best_gain
