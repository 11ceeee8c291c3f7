"""From a table's blocks of text to pieces of each stove's history."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from stoveops.historian import limits, times
from stoveops.historian.cells import CellReader, Tag
from stoveops.historian.dates import DateReader
from stoveops.historian.daylight import Instants, RepeatedHours, to_instants
from stoveops.historian.layout import Kind, Layout, ValueColumn, tag_names
from stoveops.historian.ledger import Ledger
from stoveops.historian.names import shown, split_note
from stoveops.historian.quality import Quality
from stoveops.historian.report import MAX_EXAMPLES, FileReport, Skip
from stoveops.historian.rows import EMPTY, Mask, Piece, Values
from stoveops.historian.table import BROKEN, LINE, Table
from stoveops.historian.tagmap import EVERY_STOVE, Tags
from stoveops.historian.time_columns import TimeColumn
from stoveops.historian.units import find_unit
from stoveops.process.advice import say
from stoveops.process.errors import InputError

QUALITY_CELLS_SAMPLED = 5_000


@dataclass(frozen=True, slots=True)
class Context:
    """What all the tables of one file share."""

    tags: Tags
    cells: CellReader
    dates: DateReader
    report: FileReport
    zone: str
    resolution_ms: int  # to which times that count days are rounded


@dataclass(frozen=True, slots=True)
class _Found:
    """One tag's values, on some rows of a block."""

    tag: Tag
    time: TimeColumn
    rows: np.ndarray
    values: Values


class Extractor:
    def __init__(self, table: Table, layout: Layout, head: pl.DataFrame, context: Context) -> None:
        self._table, self._layout, self._context = table, layout, context
        self._repeated: dict[TimeColumn, RepeatedHours] = defaultdict(RepeatedHours)
        self._tags: dict[str, Tag | None] = {}
        self._columns = layout.values if layout.kind is Kind.LONG else self._mapped_columns()
        self._ledger = Ledger(table, layout, self._columns, context.tags, context.report)
        self._qualities = {
            index: Quality(
                table.header[index],
                head[str(index)].head(QUALITY_CELLS_SAMPLED),
                context.tags.good_codes,
            )
            for column in self._columns
            if (index := column.quality) is not None
        }

    @property
    def has_tags(self) -> bool:
        return bool(self._columns)

    def pieces(self, block: pl.DataFrame) -> Iterator[Piece]:
        used = {column.time for column in self._columns}
        instants = {time: self._instants(time, block) for time in used}
        stoves = self._stove_rows(block)
        usable = ~block[BROKEN].to_numpy()
        if stoves is not None:
            usable = usable & np.any([np.zeros_like(usable), *stoves.values()], axis=0)
        rows = {time: usable & found.exists for time, found in instants.items()}
        found = list(self._values(block, rows))
        taken = {id(one.rows): one.rows for one in found}  # most tags share their rows
        self._ledger.count(block, taken.values(), list(instants.values()), usable)
        lines = block[LINE].to_numpy().astype(np.int64)
        for time, indexes, piece in self._by_stove(found, stoves, instants):
            late = instants[time].late[indexes]
            doubtful = piece.time != late
            if doubtful.any():
                self._repeated[time].keep(piece[doubtful], late[doubtful], lines[indexes][doubtful])
                piece = piece[~doubtful]
            yield piece

    def repeated_hours(self) -> Iterator[Piece]:
        """The pieces that had to wait for the end of the table."""
        lost: set[int] = set()
        for hours in self._repeated.values():
            for doubtful, placed in hours.resolve():
                if placed:
                    yield placed
                    continue
                lost.update(doubtful.lines.tolist())
                if self._layout.kind is not Kind.STANDARD:
                    # The tag changed at some time in these hours, so its old value ends here.
                    first = doubtful.piece[doubtful.piece.time.argmin(0, keepdims=True)]
                    yield replace(first, values=np.where(np.isnan(first.values), np.nan, EMPTY))
        self._context.report.skip(Skip.REPEATED_HOUR, len(lost), min(lost, default=0))

    def _mapped_columns(self) -> list[ValueColumn]:
        return [
            column
            for column in self._layout.values
            if self._tag(str(column.index), column.names, column.unit)
        ]

    def _tag(self, key: str, names: list[str], unit: str | None) -> Tag | None:
        if key not in self._tags:
            if len(self._tags) >= limits.MAX_TAGS:
                raise InputError(
                    say("The file has more than {most:,} different tags.", most=limits.MAX_TAGS)
                )
            tags, unmapped = self._context.tags, self._context.report.unmapped
            target = tags.target(names, stove_column=self._layout.stove is not None)
            self._tags[key] = target and Tag(names[0], target, tags.unit(names) or unit)
            if not target and not _is_marker(key) and len(unmapped) < MAX_EXAMPLES:
                unmapped.extend(map(shown, names[:1]))
        return self._tags[key]

    def _instants(self, column: TimeColumn, block: pl.DataFrame) -> Instants:
        context = self._context
        if column.numeric:
            read = times.read_counts(column.text(block), context.resolution_ms)
        else:
            read = times.read_times(column.text(block), context.dates)
        if column.offset_ms is not None:
            read = read.with_columns(pl.col(times.OFFSET).fill_null(column.offset_ms))
        instants = to_instants(read, context.zone)
        self._repeated[column].observe(instants)
        return instants

    def _stove_rows(self, block: pl.DataFrame) -> dict[str, Mask] | None:
        if self._layout.stove is None:
            return None
        cells = block[str(self._layout.stove)]
        spellings = defaultdict(list)
        for name in cells.drop_nulls().unique():
            if stove := self._context.tags.stove(name):
                spellings[stove].append(name)
        return {s: cells.is_in(names).fill_null(False).to_numpy() for s, names in spellings.items()}

    def _values(self, block: pl.DataFrame, usable: dict[TimeColumn, Mask]) -> Iterator[_Found]:
        bad = {i: quality.is_bad(block[str(i)]) for i, quality in self._qualities.items()}
        rows_of = {time: np.flatnonzero(mask) for time, mask in usable.items()}
        for column in self._columns:
            cells = block[str(column.index)]
            for tag, rows in self._tag_rows(block, column, rows_of[column.time]):
                values = self._context.cells.read(
                    tag,
                    cells if len(rows) == len(cells) else cells.gather(rows),
                    None if column.quality is None else bad[column.quality][rows],
                    self._table.point_is_decimal,
                )
                if self._layout.kind is not Kind.WIDE:
                    values[np.isnan(values)] = EMPTY  # it has a time, so it was logged
                yield _Found(tag, column.time, rows, values)

    def _tag_rows(
        self, block: pl.DataFrame, column: ValueColumn, rows: np.ndarray
    ) -> Iterator[tuple[Tag, np.ndarray]]:
        layout = self._layout
        if layout.kind is not Kind.LONG:
            if tag := self._tags[str(column.index)]:
                yield tag, rows
            return
        named = pl.DataFrame({"tag": block[str(layout.tag)].gather(rows), "row": rows})
        groups = named.drop_nulls().group_by("tag", maintain_order=True).agg("row")
        for name, own in zip(groups["tag"], groups["row"], strict=True):
            name = name.strip(' \t"')[: limits.MAX_NAME_CHARACTERS]
            unit = split_note(name)[1] if layout.unit is None else block[own[0], str(layout.unit)]
            if tag := self._tag(name, tag_names(name), find_unit(unit or "")):
                yield tag, own.to_numpy()

    def _by_stove(
        self,
        found: list[_Found],
        stoves: dict[str, Mask] | None,
        instants: dict[TimeColumn, Instants],
    ) -> Iterator[tuple[TimeColumn, np.ndarray, Piece]]:
        """Tags of one stove on the same rows become one piece, so their times are kept once."""
        together = defaultdict(list)
        for one in found:
            together[one.tag.target.stove, one.time, id(one.rows)].append(one)
        for (stove, time, _), group in together.items():
            rows = group[0].rows
            fields = tuple(one.tag.target.field for one in group)
            values = np.column_stack([one.values for one in group])
            piece = Piece(stove, fields, instants[time].early[rows], values)
            if stoves is None:
                yield time, rows, piece
            for name, mask in (stoves or {}).items():
                if stove in (name, EVERY_STOVE):
                    yield time, rows[mask[rows]], replace(piece[mask[rows]], stove=name)


def _is_marker(tag: str) -> bool:
    """WinCC writes rows such as $RT_OFF$ among its tags."""
    return tag.startswith("$")
