"""The common rows that tags with their own times are put on."""

from functools import cached_property

import numpy as np

from stoveops.historian.holding import (
    MISSED_SCANS,
    STEPWISE,
    Series,
    lifetimes,
    longest_silence,
    usual_interval,
)
from stoveops.historian.rows import Mask, Times, Values
from stoveops.historian.tagmap import Target
from stoveops.process.site import Site

SAME_SCAN_MS = 1_000  # a logger stamps the tags of one scan less than this apart
DENSE_SHARE = 0.6  # in a wide file, an empty cell of a column this full is a missing value


class Grid:
    """The fastest tag sets the rows. Another adds a row only where there is none to join."""

    def __init__(self, tags: dict[Target, Series], site: Site, wide: bool) -> None:
        self._tags = tags
        by_speed = sorted(tags, key=lambda target: -len(tags[target].time))
        rows = len(union([series.time for series in tags.values()])) if wide else np.inf
        self._dense = [target for target in tags if len(tags[target].time) > DENSE_SHARE * rows]
        self.time = union([tags[target].time for target in self._dense or by_speed[:1]])
        self._spacing = usual_interval(self.time)
        reach = min(self._spacing or np.inf, site.battery.sample_seconds * 1000)
        for target in by_speed:
            time = tags[target].time
            row = self._row_of(time)
            alone = np.append(self.time, np.inf)[row] - time >= reach
            self.time = union([self.time, time[alone]]) if alone.any() else self.time
        self._spacing = usual_interval(self.time)
        self._gap_ms = max(site.gap_seconds * 1000, MISSED_SCANS * self._spacing)
        self._ends_by_stove: dict[str, np.ndarray] = {}

    @cached_property
    def stamps(self) -> Times:
        """The rows' times: whole seconds, if a scan's tags differ only in their milliseconds."""
        if self._spacing < 2 * SAME_SCAN_MS or not (self.time % 1000).any():
            return self.time
        staggered = any(not np.isin(own.time, self.time).all() for own in self._tags.values())
        return (self.time + 500) // 1000 * 1000 if staggered else self.time

    def place(self, target: Target, series: Series) -> tuple[Values, Mask]:
        """The tag's value on each row, and whether it is held there from an earlier row."""
        time, rows = self.time, np.arange(len(self.time))
        row = np.minimum(self._row_of(series.time), rows[-1])
        point = np.searchsorted(row, rows, side="right") - 1
        fresh = (point >= 0) & (row[point] == rows)
        held = np.zeros(len(time), bool)
        if target not in self._dense and not fresh.all():
            ends = self._stretch_ends(target.stove)
            end = time[ends[np.searchsorted(ends, row)]]
            silences = np.minimum(np.append(series.time[1:], time[-1]), end) - series.time
            life = lifetimes(target.field, series, silences, self._spacing, self._gap_ms)
            young = time - series.time[point] < life[point]
            held = (point >= 0) & ~fresh & young & (time <= end[point])
        return np.where(fresh | held, series.values[point], np.nan), held

    def _stretch_ends(self, stove: str) -> np.ndarray:
        """The last row before each silence of the whole file, or of everything on this stove."""
        if stove not in self._ends_by_stove:
            last_row = len(self.time) - 1
            ends = [np.flatnonzero(np.diff(self.time) > self._gap_ms), np.array([last_row])]
            own = {target: series for target, series in self._tags.items() if target.stove == stove}
            if moving := [own[target].time for target in own if target.field not in STEPWISE]:
                longest = longest_silence(max(moving, key=len), self._gap_ms)
                heard = union([series.time for series in own.values()])
                silent = np.diff(heard, append=self.time[-1]) > longest
                ends.append(np.minimum(self._row_of(heard[silent]), last_row))
            self._ends_by_stove[stove] = np.unique(np.concatenate(ends))
        return self._ends_by_stove[stove]

    def _row_of(self, time: Times) -> np.ndarray:
        """The first row that knows each point: the next, or one of the same scan just before."""
        after = np.searchsorted(self.time, time)
        exact = self.time[np.minimum(after, len(self.time) - 1)] == time
        scan_ms = min(SAME_SCAN_MS, self._spacing / 2 or np.inf)
        same_scan = (after > 0) & (time - self.time[after - 1] < scan_ms)
        return after - (same_scan & ~exact)


def union(times: list[Times]) -> Times:
    """Of arrays that are each in order."""
    others = [time for time in times[1:] if not np.array_equal(time, times[0])]
    if not others:
        return times[0]
    merged = np.sort(np.concatenate([times[0], *others]), kind="stable")
    return merged[np.diff(merged, prepend=merged[0] - 1) > 0]
