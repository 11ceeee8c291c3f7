"""How long a logged value stays true, judged from the way that its tag was logged."""

from typing import NamedTuple

import numpy as np

from stoveops.historian.rows import Times, Values
from stoveops.historian.tagmap import PHASE

# These stand still for hours, so an on-change log of them may be silent for as long.
STEPWISE = (PHASE, "gas_valve", "air_valve")
FLOWS = ("gas_flow", "air_flow", "blast_flow")

REGULAR_SHARE = 0.8  # of intervals, at least, are about the usual one in a timed log
REGULAR_TOLERANCE = 0.25
REPEATED_SHARE = 0.01  # an on-change log never writes the same value one scan later
MISSED_SCANS = 2.5  # a regular tag that is silent for longer has dropped out
QUIET_SPELLS = 10  # an irregular one may be silent this many times its usual long interval


class Series(NamedTuple):
    """One tag's points in time order, each time once."""

    time: Times
    values: Values


def usual_interval(time: Times) -> float:
    return float(np.quantile(np.diff(time), 0.5, method="lower")) if len(time) > 1 else 0.0


def lifetimes(field: str, series: Series, silences: Times, spacing: float, gap_ms: float) -> Values:
    """For how many ms each point stands, given the silence after it and the rows' spacing.

    A point stands through a silence that its tag's way of logging explains. Any other silence is
    a gap in that tag, and the point then stands for one usual interval only.
    """
    intervals = np.diff(series.time)
    usual = usual_interval(series.time)
    on_time = np.abs(intervals - usual) <= REGULAR_TOLERANCE * usual
    regular = len(intervals) > 0 and on_time.mean() >= REGULAR_SHARE
    repeated = on_time & (series.values[1:] == series.values[:-1]) & np.isfinite(series.values[1:])

    longest: Values | float
    if regular and repeated.mean() > REPEATED_SHARE:
        longest = (1 + 2 * REGULAR_TOLERANCE) * usual
    elif field in STEPWISE or not len(intervals):
        longest = np.inf if field in STEPWISE else gap_ms
    else:
        quiet = np.quantile(intervals, 0.9, method="lower")
        longest = max(gap_ms, MISSED_SCANS * usual if regular else QUIET_SPELLS * float(quiet))
    if field in FLOWS and not (regular and repeated.mean() > REPEATED_SHARE):
        longest = np.where(series.values == 0, np.inf, longest)  # behind a shut valve
    return np.where(silences <= longest, np.inf, max(0.0, usual - spacing / 2))
