"""A stove's signals as lines: every reading if there are few, and else buckets from the rollups."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dashboard.trends.chart import Line
from stoveops.plant.models import Stove
from stoveops.plant.readings import load_columns
from stoveops.plant.rolling import hours_per_transaction_ms
from stoveops.plant.rollups import load_buckets
from stoveops.plant.staleness import newest_stale, sealed_hours
from stoveops.process.buckets import ANY, Buckets, Floats, Times
from stoveops.process.periods import HOUR_MS, MINUTE_MS, Stretch, widened
from stoveops.process.signals import SIGNALS
from stoveops.process.site import Site

RAW = 0  # in place of a step
STEPS_MS = [minutes * MINUTE_MS for minutes in (1, 2, 5, 15, 30, 60, 120, 360, 720)]
MAX_BUCKETS = 900
MAX_RAW_POINTS = 30_000  # of all lines together
MAX_RAW_READINGS = 6_000  # of one stove
LONGEST_RAW_MS = 4 * HOUR_MS  # an import may be denser than the site's sampling
UNUSUAL_STEP = 2.5  # times the usual one
# These are absent for part of every cycle, which is no gap in the readings.
OF_ONE_PHASE = ("blast_temp", "blast_flow", "outlet_temp", "flue_o2")


def step_for(stove: Stove, period: Stretch, lines: int) -> int:
    length_ms = period[1] - period[0]
    readings = length_ms / 1000 / stove.battery.site.battery.sample_seconds
    few = readings <= min(MAX_RAW_READINGS, MAX_RAW_POINTS / lines) and length_ms <= LONGEST_RAW_MS
    if few and not sealed_hours(stove, *widened(period, HOUR_MS)):
        return RAW
    return next((step for step in STEPS_MS if length_ms <= step * MAX_BUCKETS), STEPS_MS[-1])


def load_lines(
    stove: Stove, signals: Sequence[str], period: Stretch, step_ms: int
) -> tuple[list[Line], bool]:
    """A line for each signal, and whether some of the period still waits to be rolled up."""
    site = stove.battery.site
    if step_ms == RAW:
        times, *columns = load_columns(stove, signals, *period).T
        named = zip(signals, columns, strict=True)
        return [line_of_points(times.astype(np.int64), y, name, site) for name, y in named], False
    period = widened(period, step_ms)  # or the buckets at the edges would change with each update
    stale, behind = newest_stale(stove, widened(period, HOUR_MS), hours_per_transaction_ms(stove))
    buckets = load_buckets(stove, *period, step_ms, by_phase=False, stale=stale)
    return [line_of_buckets(buckets, name, step_ms, site) for name in signals], behind


def line_of_points(times: Times, values: Floats, signal: str, site: Site) -> Line:
    steps = np.diff(times)
    usual_ms = float(np.median(steps)) if len(steps) else 0
    longest_ms = min(
        max(UNUSUAL_STEP * usual_ms, site.stale_seconds * 1000), site.gap_seconds * 1000
    )
    good = values[~np.isnan(values)]
    x, (y,) = _with_gaps(times, steps > longest_ms, signal, values)
    summary = (float(good.min()), float(good.mean()), float(good.max())) if len(good) else None
    return Line(x=x, y=y, reach=round(longest_ms), summary=summary)


def line_of_buckets(buckets: Buckets, signal: str, step_ms: int, site: Site) -> Line:
    low, mean, high = buckets.low(signal), buckets.mean(signal), buckets.high(signal)
    breaks = _silences_ms(buckets, signal, step_ms) >= max(site.gap_seconds * 1000, step_ms / 2)
    x, columns = _with_gaps(buckets.start_ms + step_ms // 2, breaks, signal, mean, low, high)
    line = Line(x=x, y=columns[0], low=columns[1], high=columns[2], step=step_ms, reach=step_ms)
    if (good := ~np.isnan(mean)).any():
        overall = np.average(mean[good], weights=buckets.seconds(signal)[good])
        line.summary = float(low[good].min()), float(overall), float(high[good].max())
    return line


def _silences_ms(buckets: Buckets, signal: str, step_ms: int) -> Floats:
    """The time without values from each bucket to the next. An outage need not empty a bucket."""
    empty_ms = np.diff(buckets.start_ms) - step_ms
    seconds = buckets.seconds(ANY if signal in OF_ONE_PHASE else signal)
    missing_ms = np.maximum(step_ms - seconds * 1000, 0)
    # What a bucket beside a gap lacks is part of that gap.
    joined = (empty_ms == 0) & (seconds[:-1] > 0) & (seconds[1:] > 0)
    missing_ms *= (np.append(False, joined) & np.append(joined, False))[: len(seconds)]
    return empty_ms + missing_ms[:-1] + missing_ms[1:]


def _with_gaps(
    times: Times, breaks: NDArray[np.bool_], signal: str, *columns: Floats
) -> tuple[list[int], list[list[float]]]:
    """With a NaN after each break, and with no NaN that is not next to a value."""
    at = np.flatnonzero(breaks) + 1
    times = np.insert(times, at, times[at - 1] + 1)
    table = np.insert(np.array(columns), at, np.nan, axis=1).round(SIGNALS[signal].decimals + 1)
    good = np.pad(~np.isnan(table[0]), 1)
    kept = good[:-2] | good[1:-1] | good[2:]
    return times[kept].tolist(), table[:, kept].tolist()
