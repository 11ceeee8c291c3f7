"""How long a logged value stays true, judged from the way that its tag was logged."""

from typing import NamedTuple

import numpy as np

from stoveops.historian.rows import Mask, Times, Values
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


def longest_silence(time: Times, gap_ms: float) -> float:
    """The longest silence that these times' own rhythm explains."""
    if len(time) < 2:
        return gap_ms
    if _on_time(time).mean() >= REGULAR_SHARE:
        return max(gap_ms, MISSED_SCANS * usual_interval(time))
    return max(gap_ms, QUIET_SPELLS * float(np.quantile(np.diff(time), 0.9, method="lower")))


def lifetimes(field: str, series: Series, silences: Times, spacing: float, gap_ms: float) -> Values:
    """For how many ms each point stands, given the silence after it and the rows' spacing.

    A point stands through a silence that its tag's way of logging explains. Any other silence is
    a gap in that tag, and the point then stands for one usual interval only.
    """
    usual = usual_interval(series.time)
    if _is_timed(series):
        explained = silences <= (1 + 2 * REGULAR_TOLERANCE) * usual
    else:
        at_rest = (series.values == 0) & (field in FLOWS) | (field in STEPWISE)
        explained = at_rest | (silences <= longest_silence(series.time, gap_ms))
    return np.where(explained, np.inf, max(0.0, usual - spacing / 2))


def _on_time(time: Times) -> Mask:
    usual = usual_interval(time)
    return np.abs(np.diff(time) - usual) <= REGULAR_TOLERANCE * usual


def _is_timed(series: Series) -> bool:
    """Whether the tag is written at every scan, changed or not."""
    if len(series.time) < 2:
        return False
    on_time, values = _on_time(series.time), series.values
    repeated = on_time & (values[1:] == values[:-1]) & np.isfinite(values[1:])
    return bool(on_time.mean() >= REGULAR_SHARE and repeated.mean() > REPEATED_SHARE)
