"""The blast temperature of a report as SVG, which prints at any width and needs no script."""

from dataclasses import dataclass
from math import ceil, floor

import numpy as np

from dashboard.words import percent_along
from stoveops.process.periods import HOUR_MS, MINUTE_MS
from stoveops.shifts.minutes import Minutes

STEPS = (5, 10, 20, 50, 100, 200, 500)  # °C between grid lines
MOST_LINES = 4
MOST_HOURS = 12


@dataclass
class Curve:
    """Places are in % of the drawing, from its top left."""

    path: str
    levels: list[tuple[float, int]]  # each grid line's place and temperature
    hours: list[tuple[float, int]]  # each label's place and time


def blast_curve(minutes: Minutes, period: range) -> Curve | None:
    at = minutes.columns(period)
    seconds = minutes.blast_seconds[:, at]
    known = np.flatnonzero(seconds.sum(axis=0))
    if not len(known):
        return None
    temps = np.nansum(minutes.blast_mean[:, at] * seconds, axis=0)[known] / seconds.sum(0)[known]
    step = next(step for step in STEPS if np.ptp(temps) <= MOST_LINES * step)
    low, high = floor(temps.min() / step - 0.2) * step, ceil(temps.max() / step + 0.2) * step
    xs = 100 * (minutes.start_ms[at][known] + MINUTE_MS / 2 - period.start) / len(period)
    ys = 100 * (high - temps) / (high - low)
    after_gap = np.diff(known, prepend=-2) > 1
    # "h0" leaves a dot where one minute stands alone between gaps.
    points = (
        f"M{x:.2f} {y:.1f}h0" if gap else f"L{x:.2f} {y:.1f}"
        for x, y, gap in zip(xs, ys, after_gap, strict=True)
    )
    hours = period[:: HOUR_MS * ceil(len(period) / HOUR_MS / MOST_HOURS)]
    return Curve(
        "".join(points),
        [(100 - percent_along(temp, low, high), temp) for temp in range(low, high + 1, step)],
        [(percent_along(time_ms, period.start, period.stop), time_ms) for time_ms in hours],
    )
