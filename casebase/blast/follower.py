"""Forecast each blow from a stream of samples, with nothing stored."""

from collections import defaultdict, deque

import numpy as np

from casebase.blast.case import STEP_SECONDS
from casebase.blast.describe import OPENING_SAMPLES, describe_blow
from casebase.blast.forecast import forecast
from casebase.blast.library import Library
from casebase.blast.stretches import MAX_LATE_START_SECONDS, lookback_seconds
from stoveops.process.history import StoveHistory, table_row
from stoveops.process.signals import Phase, Sample
from stoveops.process.site import Site


class BlowFollower:
    """Feed it every sample. It answers once for each blow whose start it saw."""

    def __init__(self, site: Site, library: Library) -> None:
        self.site, self.library = site, library
        self._rows: dict[str, deque[tuple]] = defaultdict(deque)
        self._off_blast_at: dict[str, float] = {}
        self._on_blast_at: dict[str, float] = {}
        self._opening: dict[str, list[float]] = {}  # the times of a new blow's first samples

    def feed(self, sample: Sample) -> dict[str, dict[str, object]]:
        """The forecasts that fall due with this sample, by stove, in the form `advise` prints."""
        now = sample.time.timestamp()
        for reading in sample.readings:
            rows = self._rows[reading.stove]
            if rows and now <= rows[-1][0]:
                continue
            rows.append(table_row(now, reading))
            while rows[0][0] < now - lookback_seconds(self.site):
                rows.popleft()
            self._track(reading.stove, reading.phase, now)
        due = [stove for stove, times in self._opening.items() if len(times) >= OPENING_SAMPLES]
        curves = {stove: self._forecast(stove, self._opening.pop(stove)[0], now) for stove in due}
        return {
            stove: {"step_seconds": STEP_SECONDS, "blast_temp": curve}
            for stove, curve in curves.items()
            if curve
        }

    def _track(self, stove: str, phase: Phase | None, now: float) -> None:
        if phase is Phase.ON_BLAST:
            off_at = self._off_blast_at.pop(stove, -np.inf)
            # A phase tag that flickers in mid-blow does not begin another.
            resumed = now - self._on_blast_at.get(stove, -np.inf) <= MAX_LATE_START_SECONDS
            if now - off_at <= MAX_LATE_START_SECONDS and not resumed:
                self._opening[stove] = []
            if stove in self._opening:
                self._opening[stove].append(now)
            self._on_blast_at[stove] = now
        elif phase is not None:
            self._off_blast_at[stove] = now

    def _forecast(self, stove: str, start: float, now: float) -> list[float]:
        history = {
            name: StoveHistory.from_table(np.array(rows, dtype=np.float64))
            for name, rows in self._rows.items()
        }
        query = describe_blow(self.site, history, stove, start, now + 1e-3)
        return forecast(self.site, self.library, query).blast
