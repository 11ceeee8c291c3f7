"""From a plant's wall clock to real instants, through both daylight-saving changes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from stoveops.historian.rows import Mask, Piece, Times
from stoveops.historian.times import OFFSET, WALL
from stoveops.process.periods import DAY_MS


@dataclass(frozen=True, slots=True)
class Instants:
    """What each row's time may mean. The two differ only in the hour that autumn repeats."""

    early: Times
    late: Times
    readable: Mask
    exists: Mask  # false too in the hour that spring skips


def to_instants(times: pl.DataFrame, zone: str) -> Instants:
    def instant(choice: str) -> pl.Expr:
        stated = pl.col(WALL) - pl.col(OFFSET)
        if times[OFFSET].null_count() == times[WALL].null_count():
            return stated.alias(choice)
        local = pl.col(WALL).cast(pl.Datetime("ms"))
        zoned = local.dt.replace_time_zone(zone, ambiguous=pl.lit(choice), non_existent="null")
        return pl.coalesce(stated, zoned.dt.epoch("ms")).alias(choice)

    early, late = times.select(instant("earliest"), instant("latest"))
    return Instants(
        early.fill_null(0).to_numpy(),
        late.fill_null(0).to_numpy(),
        times[WALL].is_not_null().to_numpy(),
        early.is_not_null().to_numpy(),
    )


@dataclass(frozen=True, slots=True)
class Doubtful:
    piece: Piece  # at the earlier of its two possible times
    late: Times
    lines: Times


class RepeatedHours:
    """The rows of one time column that fall in a repeated hour, until their order places them.

    The clock steps back once in that hour, and the row at which it does divides the two passes.
    """

    def __init__(self) -> None:
        self._nights: dict[int, list[Doubtful]] = defaultdict(list)
        self._direction = 0  # positive in a file that runs forward in time
        self._first, self._last = np.inf, -np.inf  # of the times that are not in doubt

    def observe(self, instants: Instants) -> None:
        times = instants.early[instants.exists]
        self._direction += int(np.sign(np.diff(times)).sum())
        if len(sure := instants.early[instants.exists & (instants.early == instants.late)]):
            self._first, self._last = min(self._first, sure.min()), max(self._last, sure.max())

    def keep(self, piece: Piece, late: Times, lines: Times) -> None:
        # A long file has several such nights, and each may straddle midnight in UTC.
        for time in piece.time[np.unique(piece.time // DAY_MS, return_index=True)[1]]:
            night = next((n for n in self._nights if abs(n - time) < 2 * DAY_MS), int(time))
            rows = piece.time // DAY_MS == time // DAY_MS
            self._nights[night].append(Doubtful(piece[rows], late[rows], lines[rows]))

    def resolve(self) -> Iterator[tuple[Doubtful, Piece | None]]:
        """Each kept piece, with the same at its true times, or None if the file cannot tell."""
        for kept in self._nights.values():
            by_series = defaultdict(list)
            for doubtful in kept:
                by_series[doubtful.piece.stove, doubtful.piece.fields].append(doubtful)
            # A slow tag may show no step of its own, but a file in time order shows it for all.
            common_turn = self._turning_line(kept)
            for series in by_series.values():
                turn = self._turning_line(series) or common_turn
                for doubtful in series:
                    yield doubtful, self._place(doubtful, turn, series)

    def _turning_line(self, kept: list[Doubtful]) -> int | None:
        lines = np.concatenate([doubtful.lines for doubtful in kept])
        times = np.concatenate([doubtful.piece.time for doubtful in kept])
        order = np.argsort(lines, kind="stable")
        steps = np.diff(times[order]) * (1 if self._direction >= 0 else -1)
        back = np.flatnonzero(steps < 0)
        return int(lines[order][back[0] + 1]) if len(back) == 1 else None

    def _place(self, doubtful: Doubtful, turn: int | None, series: list[Doubtful]) -> Piece | None:
        piece = doubtful.piece
        if turn:
            second_pass = (doubtful.lines >= turn) == (self._direction >= 0)
            return replace(piece, time=np.where(second_pass, doubtful.late, piece.time))
        # With the hour in the file once, it is the first if the file ends there, and the reverse.
        times = np.concatenate([other.piece.time for other in series])
        before, after = self._first < times.min(), self._last > times.max()
        if before == after or len(np.unique(times)) < len(times):
            return None
        return piece if before else replace(piece, time=doubtful.late)
