"""Compare two controllers' advice: how often they agree, and what followed when they did not."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

# % of travel. Half of the smallest step that any controller makes, and above a positioner's noise.
SMALLEST_MOVE = 0.15
BRIDGED_MS = 30_000  # advice flickers near its deadband, so a shorter pause does not end an episode
SHORTEST_EPISODE_MS = 15_000  # a briefer difference is over before any valve could follow
VALVE_LAG_MS = 30_000  # for a step to be written and to show in the position
HORIZON_MS = 300_000  # several times the lag of a dome's thermocouple


class Wish(IntEnum):
    """Which way the gas valve should go, or went. Stored, so a code never changes its meaning."""

    LESS = 0
    HOLD = 1
    MORE = 2
    NONE = 3  # no advice, or no trusted position


class Followed(IntEnum):
    FIRST = 0
    SECOND = 1
    NEITHER = 2


WISHES = (Wish.LESS, Wish.HOLD, Wish.MORE)

EPISODE = np.dtype(
    [
        ("start_ms", "<i8"),
        ("seconds", "<f4"),
        ("first", "u1"),  # each one's Wish
        ("second", "u1"),
        ("auto", "?"),
        ("valve", "<f4"),  # its move, % of travel
        ("dome_before", "<f4"),  # °C in HORIZON_MS. Both are NaN if either cannot be told.
        ("dome_next", "<f4"),
    ]
)


@dataclass(frozen=True)
class Ticks:
    """One stove's ticks on gas, in time order. A missing or distrusted value is NaN."""

    time_ms: NDArray[np.int64]
    lasts_ms: NDArray[np.int64]
    run: NDArray[np.int64]  # equal within each unbroken stretch
    mode: NDArray[np.str_]
    controller: NDArray[np.str_]
    valve: NDArray[np.float64]
    dome: NDArray[np.float64]
    wishes: dict[str, NDArray[np.uint8]]

    def within(self, period: range) -> NDArray[np.intp]:
        return np.arange(*np.searchsorted(self.time_ms, (period.start, period.stop)))


class Outcome(NamedTuple):
    """Sums over some episodes."""

    episodes: float
    seconds: float
    measured: float  # those of them for which the dome is known
    dome_before: float
    dome_next: float
    dome_next_squared: float


_SECONDS_SIZE = len(Wish) ** 2
_OUTCOMES_SHAPE = (len(Followed), len(WISHES), len(Outcome._fields))
TALLY_SIZE = _SECONDS_SIZE + int(np.prod(_OUTCOMES_SHAPE))


@dataclass(frozen=True)
class Tally:
    """Sums only, so that the tally of any range is the sum of its parts' tallies."""

    seconds: NDArray[np.float64]  # by the first one's Wish, then the second one's
    outcomes: NDArray[np.float64]  # by Followed, then the valve's move: an Outcome

    @classmethod
    def of(cls, flat: NDArray[np.float64]) -> Self:
        seconds, outcomes = flat[:_SECONDS_SIZE], flat[_SECONDS_SIZE:]
        return cls(seconds.reshape(len(Wish), -1), outcomes.reshape(_OUTCOMES_SHAPE))

    @property
    def flat(self) -> NDArray[np.float64]:
        return np.concatenate([self.seconds.ravel(), self.outcomes.ravel()])

    def swapped(self) -> Self:
        order = [Followed.SECOND, Followed.FIRST, Followed.NEITHER]
        return type(self)(self.seconds.T, self.outcomes[order])

    @property
    def both(self) -> NDArray[np.float64]:
        """The seconds in which both gave advice."""
        return self.seconds[: Wish.NONE, : Wish.NONE]

    @property
    def agreement(self) -> float | None:
        return share(self.both.trace(), self.both.sum())

    @property
    def both_hold(self) -> float | None:
        return share(self.both[Wish.HOLD, Wish.HOLD], self.both.sum())

    @property
    def always_hold(self) -> float | None:
        """The agreement with the first that a controller which never moves would score."""
        return share(self.both[Wish.HOLD].sum(), self.both.sum())

    @property
    def agreement_on_moves(self) -> float | None:
        holds = self.both[Wish.HOLD, Wish.HOLD]
        return share(self.both.trace() - holds, self.both.sum() - holds)

    @property
    def opposed(self) -> float | None:
        both = self.both
        return share(both[Wish.LESS, Wish.MORE] + both[Wish.MORE, Wish.LESS], both.sum())

    def episodes(self, followed: Followed | None = None) -> int:
        counts = self.outcomes[..., Outcome._fields.index("episodes")]
        return round((counts if followed is None else counts[followed]).sum())


def share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole > 0 else None


def wish_of(move: NDArray[np.floating]) -> NDArray[np.uint8]:
    ways = [move <= -SMALLEST_MOVE, move >= SMALLEST_MOVE, np.isnan(move)]
    return np.select(ways, [Wish.LESS, Wish.MORE, Wish.NONE], Wish.HOLD).astype(np.uint8)


def followed_in(episodes: np.ndarray) -> NDArray[np.intp]:
    went = wish_of(episodes["valve"])
    matches = [went == episodes["first"], went == episodes["second"]]
    return np.select(matches, [Followed.FIRST, Followed.SECOND], Followed.NEITHER)


def compare(ticks: Ticks, first: str, second: str, period: range) -> tuple[Tally, np.ndarray]:
    """The tally and the EPISODEs of a period. `ticks` reach HORIZON_MS beyond both its ends."""
    rows = ticks.within(period)
    one, other = ticks.wishes[first][rows], ticks.wishes[second][rows]
    tally = Tally.of(np.zeros(TALLY_SIZE))
    np.add.at(tally.seconds, (one, other), ticks.lasts_ms[rows] / 1000)
    differing = rows[(one != other) & (one != Wish.NONE) & (other != Wish.NONE)]
    episodes = _episodes(ticks, ticks.wishes[first], ticks.wishes[second], differing)
    measured = ~np.isnan(episodes["dome_next"])
    before, after = (np.nan_to_num(episodes[name]) for name in ("dome_before", "dome_next"))
    sums = [np.ones(len(episodes)), episodes["seconds"], measured, before, after, after**2]
    places = (followed_in(episodes), wish_of(episodes["valve"]))
    np.add.at(tally.outcomes, places, np.column_stack(sums))
    return tally, episodes


def _episodes(ticks: Ticks, one: np.ndarray, other: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Group the `rows` at which two wishes differ. An episode ends when either wish changes."""
    if not len(rows):
        return np.zeros(0, EPISODE)
    ends_ms = ticks.time_ms + ticks.lasts_ms
    earlier, later = rows[:-1], rows[1:]
    breaks = ticks.time_ms[later] - ends_ms[earlier] > BRIDGED_MS
    for column in (one, other, ticks.run):
        breaks |= column[later] != column[earlier]
    first, last = rows[np.r_[True, breaks]], rows[np.r_[breaks, True]]
    lasting = ends_ms[last] - ticks.time_ms[first] >= SHORTEST_EPISODE_MS
    first, last = first[lasting], last[lasting]
    start_ms = ticks.time_ms[first]
    found = np.zeros(len(first), EPISODE)
    found["start_ms"], found["seconds"] = start_ms, (ends_ms[last] - start_ms) / 1000
    found["first"], found["second"] = one[first], other[first]
    found["auto"] = ticks.mode[first] == "auto"
    settled_ms = np.minimum(ends_ms[last] + VALVE_LAG_MS, start_ms + HORIZON_MS)
    found["valve"] = _last_position(ticks, first, settled_ms) - ticks.valve[first]
    before = ticks.dome[first] - _dome_at(ticks, first, start_ms - HORIZON_MS)
    after = _dome_at(ticks, first, start_ms + HORIZON_MS) - ticks.dome[first]
    unknown = np.isnan(before + after)
    found["dome_before"], found["dome_next"] = np.where(unknown, np.nan, [before, after])
    return found


def _last_position(ticks: Ticks, origins: np.ndarray, until_ms: np.ndarray) -> np.ndarray:
    """The valve's last known position in each origin's own run."""
    known = np.flatnonzero(~np.isnan(ticks.valve))
    in_time = np.searchsorted(ticks.time_ms[known], until_ms, "right")
    in_run = np.searchsorted(ticks.run[known], ticks.run[origins], "right")
    return ticks.valve[known[np.minimum(in_time, in_run) - 1]]


def _dome_at(ticks: Ticks, origins: np.ndarray, times_ms: np.ndarray) -> np.ndarray:
    """NaN where the origin's run does not reach that far."""
    rows = np.maximum(np.searchsorted(ticks.time_ms, times_ms, "right") - 1, 0)
    age_ms = times_ms - ticks.time_ms[rows]
    reaches = (ticks.run[rows] == ticks.run[origins]) & (age_ms >= 0)
    return np.where(reaches & (age_ms < ticks.lasts_ms[rows]), ticks.dome[rows], np.nan)
