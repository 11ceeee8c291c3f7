"""Estimates that a few faulty readings do not move."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MEDIAN_TO_SIGMA = 1.4826  # for a normal distribution
QUARTILE_TO_SIGMA = 0.3186  # the first quartile of its magnitude


def finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def median_or(values: Floats, default: float) -> float:
    values = finite(values)
    return float(np.median(values)) if len(values) else default


def robust_spread(errors: Floats) -> float:
    """The standard deviation of errors about zero."""
    return MEDIAN_TO_SIGMA * median_or(np.abs(errors), 0.0)


def white_noise(values: Floats) -> float:
    """The standard deviation of one reading. Second differences remove the trend.

    A trimmed mean square, since the median of a coarsely rounded signal's differences is zero.
    """
    bends = np.abs(finite(np.diff(values, 2)))
    if not len(bends):
        return 0.0
    bends = bends[bends <= 2.5 * np.percentile(bends, 80)]
    return float(np.sqrt(np.mean(bends**2) / 6))


def resting_noise(values: Floats) -> float:
    """`white_noise` for a signal that moves in steps much of the time, as a valve does."""
    bends = np.abs(finite(np.diff(values, 2)))
    return float(np.percentile(bends, 25) / QUARTILE_TO_SIGMA / np.sqrt(6)) if len(bends) else 0.0


def block_means(time: Floats, seconds: float, *columns: Floats) -> list[Floats]:
    """Each column's mean over every stretch of `seconds` that holds a reading."""
    starts = np.flatnonzero(np.diff(time // seconds, prepend=np.nan) != 0)
    counts = np.diff(starts, append=len(time))
    return [np.add.reduceat(column, starts) / counts for column in columns]
