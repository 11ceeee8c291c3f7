"""Find the burn and the blows around a moment in a stove's history."""

from dataclasses import dataclass

import numpy as np

from stoveops.process.history import PHASE_CODES, StoveHistory
from stoveops.process.signals import Phase
from stoveops.process.site import Site

# Sums and means over a stretch are believed only if this share of it was recorded.
MIN_COVERAGE = 0.9
# A blow that is first seen after a longer silence, or break, has no start to forecast from.
MAX_LATE_START_SECONDS = 300


@dataclass(frozen=True, slots=True)
class Stretch:
    """One burn or one blow, without any breaks in it."""

    rows: StoveHistory
    end: float  # just after its last reading
    seen_start: bool
    break_seconds: float  # spent in other phases on the way
    gap_seconds: float  # with no readings at all

    @property
    def start(self) -> float:
        return float(self.rows.time[0])

    @property
    def seconds(self) -> float:
        return self.end - self.start - self.break_seconds

    @property
    def whole(self) -> bool:
        return self.seen_start and self.gap_seconds <= (1 - MIN_COVERAGE) * self.seconds

    def first(self, seconds: float) -> StoveHistory:
        return self.rows.between(self.start, self.start + seconds)

    def last(self, seconds: float) -> StoveHistory:
        return self.rows.between(min(self.end - seconds, self.rows.time[-1]), self.end)


def lookback_seconds(site: Site) -> float:
    """How much history before a blow describes it: a cycle, with room for a long one."""
    return 2 * 60 * (site.battery.on_gas_minutes + site.battery.on_blast_minutes)


def last_stretch(site: Site, history: StoveHistory, phase: Phase, before: float) -> Stretch | None:
    """The latest burn or blow up to `before`. Only the opposite phase parts two of them."""
    opposite = Phase.ON_GAS if phase is Phase.ON_BLAST else Phase.ON_BLAST
    past = history.between(before - lookback_seconds(site), before)
    inside = np.flatnonzero(past.phase == PHASE_CODES[phase])
    if not len(inside):
        return None
    partings = np.flatnonzero(past.phase[: inside[-1]] == PHASE_CODES[opposite])
    if len(partings):
        inside = inside[inside > partings[-1]]
    first, last = inside[0], inside[-1]
    steps = np.diff(past.time[first : last + 1])
    phases = past.phase[first:last]
    elsewhere = (phases != PHASE_CODES[phase]) & (phases != 0)
    unrecorded = ~elsewhere & ((steps > site.gap_seconds) | (phases == 0))
    return Stretch(
        rows=past.rows(inside),
        end=float(past.time[last]) + site.battery.sample_seconds,
        seen_start=bool(first and past.time[first] - past.time[first - 1] <= site.gap_seconds),
        break_seconds=float(steps[elsewhere].sum()),
        gap_seconds=float(steps[unrecorded].sum()),
    )


def last_burn(site: Site, history: StoveHistory, before: float) -> Stretch | None:
    """The burn whose heat is still in the stove: none, if it has blown since."""
    burn = last_stretch(site, history, Phase.ON_GAS, before)
    if burn and (history.between(burn.end, before).phase == PHASE_CODES[Phase.ON_BLAST]).any():
        return None
    return burn


def blow_rows(history: StoveHistory, start: float, end: float) -> StoveHistory:
    rows = history.between(start, end)
    return rows.rows(rows.phase == PHASE_CODES[Phase.ON_BLAST])
