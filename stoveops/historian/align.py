"""From spooled tags to each stove's rows, a window of time after another."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from stoveops.historian.grid import Grid, union
from stoveops.historian.holding import Series
from stoveops.historian.layout import Kind
from stoveops.historian.report import FileReport, Gap
from stoveops.historian.rows import BAD, COLUMN_OF, Piece, Rows, Times, Values, bits, infer_phases
from stoveops.historian.spool import Spool
from stoveops.historian.tagmap import EVERY_STOVE, FIELDS, Target
from stoveops.process.history import PHASE_CODES
from stoveops.process.signals import Phase
from stoveops.process.site import Site

SAMPLES_PER_WINDOW = 28_800  # a day at 3 s
LONGEST_WINDOW_MS = 86_400_000
CONTEXT_SHARE = 12  # a window is aligned along with a twelfth of each neighbour
BLAST_SIGNALS = [COLUMN_OF["blast_temp"], COLUMN_OF["blast_flow"]]


def window_ms(site: Site) -> int:
    return min(round(SAMPLES_PER_WINDOW * site.battery.sample_seconds * 1000), LONGEST_WINDOW_MS)


class Aligner:
    def __init__(self, spool: Spool, kind: Kind, site: Site, report: FileReport) -> None:
        self._spool, self._kind, self._site, self._report = spool, kind, site, report
        self._load = lru_cache(maxsize=3)(self._load_window)
        self._standing: dict[Target, float] = {}  # values still held where the next context starts
        self._last_time: int | None = None

    def windows(self) -> Iterator[dict[str, Rows]]:
        """Each window's rows by stove, oldest first."""
        length = self._spool.window_ms
        for window in self._spool.windows:
            if self._kind is Kind.STANDARD:
                rows = self._as_logged(self._load(window))
            else:
                rows = self._aligned(window, window * length, (window + 1) * length)
            rows = {stove: own for stove, own in rows.items() if len(own)}
            self._note_gaps(rows)
            yield rows

    def _load_window(self, window: int) -> dict[Target, Series]:
        parts: dict[Target, list[Series]] = defaultdict(list)
        for piece in self._spool.load(window):
            for target, series in _split(piece):
                parts[target].append(series)
        return {target: self._each_time_once(_join(own)) for target, own in parts.items()}

    def _each_time_once(self, series: Series) -> Series:
        """In time order. Of points at one time, the file's first good one is kept."""
        if (np.diff(series.time) > 0).all():
            return series
        worth = np.where(np.isfinite(series.values), 0, np.where(series.values == BAD, 1, 2))
        order = np.lexsort((worth, series.time))
        time, values = series.time[order], series.values[order]
        first = np.diff(time, prepend=time[0] - 1) > 0
        kept = values[first][np.cumsum(first) - 1]
        self._report.contradicted += int((np.isfinite(values) & (values != kept)).sum())
        return Series(time[first], values[first])

    def _as_logged(self, tags: dict[Target, Series]) -> dict[str, Rows]:
        rows = {}
        for stove in self._site.battery.stoves:
            own = {target.field: tags[target] for target in tags if target.stove == stove}
            if own:
                grid = union([series.time for series in own.values()])
                table = np.full((len(FIELDS), len(grid)), np.nan)
                for field, (time, values) in own.items():
                    at = slice(None) if len(time) == len(grid) else np.searchsorted(grid, time)
                    table[FIELDS.index(field), at] = values
                rows[stove] = _to_rows(grid, table.T)
        return rows

    def _aligned(self, window: int, start: int, end: int) -> dict[str, Rows]:
        margin = self._spool.window_ms // CONTEXT_SHARE
        tags = self._context(window, start - margin, end + margin)
        if not tags:
            return {}
        grid = Grid(tags, self._site, wide=self._kind is Kind.WIDE)
        time, stamps = grid.time, grid.stamps
        inside = (stamps >= start) & (stamps < end) & (np.diff(stamps, prepend=0) > 0)
        standing, self._standing = self._standing, {}
        columns = {}
        for target in dict.fromkeys([*tags, *standing]):
            series = tags.get(target, Series(time[:0], np.empty(0)))
            if target in standing and (not len(series.time) or series.time[0] > time[0]):
                series = _join([Series(time[:1], np.array([standing[target]])), series])
            values, held = grid.place(target, series)
            self._report.held += int((held & inside & np.isfinite(values)).sum())
            columns[target] = values[inside]
            edge = np.searchsorted(time, end - margin)
            if edge < len(time) and held[edge] and np.isfinite(values[edge]):
                self._standing[target] = values[edge]
        if window + 1 not in self._spool.windows:
            self._standing = {}
        return {s: _stove_rows(s, stamps[inside], columns) for s in self._site.battery.stoves}

    def _context(self, window: int, start: int, end: int) -> dict[Target, Series]:
        parts: dict[Target, list[Series]] = defaultdict(list)
        for neighbour in (window - 1, window, window + 1):
            for target, (time, values) in self._load(neighbour).items():
                first, last = np.searchsorted(time, (start, end))
                if last > first:
                    parts[target].append(Series(time[first:last], values[first:last]))
        return {target: _join(parts[target]) for target in sorted(parts)}

    def _note_gaps(self, rows: dict[str, Rows]) -> None:
        if not rows:
            return
        time = union([own.time for own in rows.values()])
        if self._last_time is not None:
            time = np.insert(time, 0, self._last_time)
        self._last_time = int(time[-1])
        starts = np.flatnonzero(np.diff(time) > self._site.gap_seconds * 1000)
        self._report.add_gaps([Gap(int(time[i]), int(time[i + 1])) for i in starts])


def _split(piece: Piece) -> Iterator[tuple[Target, Series]]:
    for field, values in zip(piece.fields, piece.values.T, strict=True):
        logged = ~np.isnan(values)
        if logged.all():
            yield Target(piece.stove, field), Series(piece.time, values)
        elif logged.any():
            yield Target(piece.stove, field), Series(piece.time[logged], values[logged])


def _join(parts: list[Series]) -> Series:
    return Series(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def _stove_rows(stove: str, time: Times, columns: dict[Target, Values]) -> Rows:
    table = np.full((len(FIELDS), len(time)), np.nan)
    own = {target.field for target in columns if target.stove == stove}
    for target, values in columns.items():
        if target.stove == stove or (target.stove == EVERY_STOVE and target.field not in own):
            table[FIELDS.index(target.field)] = values
    logged = (table[[FIELDS.index(field) for field in own]] > -np.inf).any(axis=0)
    rows = _to_rows(time, table.T)
    shared = [column for column in BLAST_SIGNALS if FIELDS[column] not in own]
    if any(Target(EVERY_STOVE, FIELDS[column]) in columns for column in shared):
        # The blast main belongs to whichever stove is blowing into it.
        without_main = rows.values.copy()
        without_main[:, shared] = np.nan
        idle = infer_phases(without_main) != PHASE_CODES[Phase.ON_GAS]
        blowing = np.where(rows.phase > 0, rows.phase == PHASE_CODES[Phase.ON_BLAST], idle)
        table[np.ix_(shared, ~blowing)] = np.nan
        rows = _to_rows(time, table.T)
    return (
        rows[np.flatnonzero(logged)]
        if own or any(t.stove != EVERY_STOVE for t in columns)
        else rows
    )


def _to_rows(time: Times, table: Values) -> Rows:
    values, phase = table[:, :-1], table[:, -1]
    return Rows(
        time,
        np.where(np.isfinite(phase), phase, 0).astype(np.int64),
        np.where(np.isfinite(values), values, np.nan),
        bits(values == BAD),
    )
