"""Two controllers over any range: whole days and hours from summaries, and the ends read raw."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from stoveops.plant.models import Battery, Stove
from stoveops.process.periods import DAY_MS, HOUR_MS, floor_to, hours_of, overlap
from stoveops.shifts.agreement import EPISODE, TALLY_SIZE, Followed, Tally, compare, followed_in
from stoveops.shifts.catch_up import PAIRS, STORED, raw_tail, summarised_until_ms
from stoveops.shifts.models import PairSummary
from stoveops.shifts.ticks import load_ticks

LONGEST_BY_HOUR_MS = 8 * DAY_MS


class Episode(NamedTuple):
    """The fields of `agreement.EPISODE`, and then two more."""

    start_ms: int
    seconds: float
    first: int
    second: int
    auto: bool
    valve: float
    dome_before: float
    dome_next: float
    followed: Followed
    stove: Stove


@dataclass
class Piece:
    """A day, an hour or part of an hour, on all the stoves asked about."""

    flat: np.ndarray = field(default_factory=lambda: np.zeros(TALLY_SIZE))
    raw: list[tuple[int, np.ndarray]] = field(default_factory=list)  # episodes by stove id


class Comparison:
    def __init__(
        self, battery: Battery, stoves: list[Stove], first: str, second: str, period: range
    ) -> None:
        self._site, self._stoves = battery.site, {stove.pk: stove for stove in stoves}
        self._swapped = f"{first} {second}" not in PAIRS
        self._pair = f"{second} {first}" if self._swapped else f"{first} {second}"
        self._by_pair = {name: np.zeros(TALLY_SIZE) for name in PAIRS}
        self._pieces: dict[range, Piece] = defaultdict(Piece)
        self._by_stove = {pk: np.zeros(TALLY_SIZE) for pk in self._stoves}
        self.step_ms = HOUR_MS if len(period) <= LONGEST_BY_HOUR_MS else DAY_MS
        until_ms = summarised_until_ms(battery.pk)
        summarised = overlap(period, range(until_ms))
        tail, self.incomplete = raw_tail(stoves, period, until_ms)
        hours = _whole(HOUR_MS, summarised)
        days = _whole(DAY_MS, hours) if self.step_ms == DAY_MS else hours[:0]
        self._add_summaries(days, DAY_MS)
        for part in _around(days, hours):
            self._add_summaries(part, HOUR_MS)
        for part in (*_around(hours, summarised), tail):
            self._add_raw(part)

    @property
    def total(self) -> Tally:
        return self._tally(self._by_pair[self._pair])

    @property
    def by_stove(self) -> dict[Stove, Tally]:
        return {self._stoves[pk]: self._tally(flat) for pk, flat in self._by_stove.items()}

    @property
    def by_pair(self) -> dict[tuple[str, str], Tally]:
        """Of every two controllers, and not only the two asked about."""
        return {PAIRS[name]: Tally.of(flat) for name, flat in self._by_pair.items()}

    @property
    def over_time(self) -> dict[int, Tally]:
        """By the start of each `step_ms` that has advice, oldest first."""
        steps: dict[int, np.ndarray] = {}
        for period, piece in self._pieces.items():
            start_ms = floor_to(self.step_ms, period.start)
            steps[start_ms] = steps.get(start_ms, 0) + piece.flat
        return {start_ms: self._tally(steps[start_ms]) for start_ms in sorted(steps)}

    def episodes(self, followed: Followed | None, skip: int, count: int) -> list[Episode]:
        """Newest first. The tallies tell which pieces hold them, so that no others are read."""
        chosen, passed, seen = [], 0, 0
        for period in sorted(self._pieces, key=lambda period: -period.start):
            held = self._tally(self._pieces[period].flat).episodes(followed)
            seen += held
            if seen <= skip:
                passed = seen
            elif held:
                chosen.append(period)
            if seen >= skip + count:
                break
        found = [it for it in self._episodes_in(chosen) if followed in (None, it.followed)]
        found.sort(key=lambda episode: (-episode.start_ms, episode.stove.pk))
        return found[skip - passed :][:count]

    def _episodes_in(self, periods: list[range]) -> Iterator[Episode]:
        arrays = [raw for period in periods for raw in self._pieces[period].raw]
        stored = [period for period in periods if not self._pieces[period].raw]
        hours = [start_ms for period in stored for start_ms in period[::HOUR_MS]]
        own = self._summaries(HOUR_MS).filter(pair=self._pair, start_ms__in=hours)
        rows = own.values_list("stove", "episodes")
        for pk, array in (*arrays, *((pk, np.frombuffer(blob, EPISODE)) for pk, blob in rows)):
            episodes = array.copy()
            if self._swapped:
                episodes["first"], episodes["second"] = array["second"], array["first"]
            for fields, followed in zip(episodes.tolist(), followed_in(episodes), strict=True):
                yield Episode._make((*fields, Followed(followed), self._stoves[pk]))

    def _summaries(self, step_ms: int) -> QuerySet[PairSummary]:
        return PairSummary.objects.filter(
            stove__in=list(self._stoves), pair__in=PAIRS, hours=step_ms // HOUR_MS
        )

    def _add_summaries(self, period: range, step_ms: int) -> None:
        if not period:
            return
        rows = self._summaries(step_ms).filter(start_ms__range=(period.start, period.stop - 1))
        for pk, pair, start_ms, tally in rows.values_list("stove", "pair", "start_ms", "tally"):
            self._add(pk, pair, range(start_ms, start_ms + step_ms), np.frombuffer(tally, STORED))

    def _add_raw(self, period: range) -> None:
        for pk, stove in self._stoves.items() if period else ():
            if ticks := load_ticks(stove, self._site, period):
                for hour, pair in product(hours_of(period), PAIRS):
                    tally, episodes = compare(ticks, *PAIRS[pair], hour)
                    self._add(pk, pair, hour, tally.flat)
                    if pair == self._pair:
                        self._pieces[hour].raw.append((pk, episodes))

    def _add(self, stove_id: int, pair: str, period: range, flat: np.ndarray) -> None:
        self._by_pair[pair] += flat
        if pair == self._pair:
            self._pieces[period].flat += flat
            self._by_stove[stove_id] += flat

    def _tally(self, flat: np.ndarray) -> Tally:
        return Tally.of(flat).swapped() if self._swapped else Tally.of(flat)


def _whole(step_ms: int, period: range) -> range:
    """The whole steps inside a period."""
    return range(floor_to(step_ms, period.start + step_ms - 1), floor_to(step_ms, period.stop))


def _around(inner: range, outer: range) -> list[range]:
    return [range(outer.start, inner.start), range(inner.stop, outer.stop)] if inner else [outer]
