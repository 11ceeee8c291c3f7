"""Finding the table in a file: its separator, its real header and its rows of text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import polars as pl

from stoveops.historian import limits
from stoveops.historian.source import Source
from stoveops.historian.units import find_unit
from stoveops.process.advice import say
from stoveops.process.errors import InputError

SEPARATORS = "\t;|,"  # of two that fit equally, the first wins: a comma is often a decimal mark
OPENING_ROWS = 200  # the header is among these
SHEET_BLOCK_ROWS = 50_000
MAX_ROWS_UNDER_HEADER = 4  # units, descriptions and the like

LINE = "line"
BROKEN = "broken"  # the row has more cells than the header, or the file ends inside it

_NUMBER_OR_TIME = re.compile(
    r"[-+]?[\d\s]*[.,]?\d+([eE][-+]?\d+)?|[-+]?\d{1,3}([.,]\d{3})+([.,]\d+)?"
    r"|\d+[-/.年]\w+[-/.月]\d+日?|[^\t;|,]{0,30}\d:\d\d[^\t;|,]{0,20}"
)
_LONGEST_VALUE = 60


@dataclass(frozen=True)
class Table:
    """Cells are text or null, in columns named "0", "1" and so on, beside LINE and BROKEN."""

    header: list[str]
    above: list[str]  # the row over the header, which may name groups of columns
    below: list[list[str]]  # rows of text between the header and the data
    blocks: Iterator[pl.DataFrame]
    sheet: str = ""
    point_is_decimal: bool = False  # true of workbooks and of comma-separated text


def open_tables(source: Source, encoding: str | None = None) -> Iterator[Table]:
    """The one table of a text file, or one for each worksheet that is not empty."""
    if source.is_workbook:
        for name, cells in source.sheets():
            if not cells.is_empty():
                yield _sheet_table(name, cells)
    else:
        yield _text_table(source.text_blocks(encoding))


def read_table(data: bytes) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header of a small file's first table, and each row of data with its line number."""
    table = next(open_tables(Source(io.BytesIO(data))), None)
    if table is None:
        raise InputError(say("The workbook is empty."))
    rows: list[tuple[int, list[str]]] = []
    for block in table.blocks:
        if (len(rows) + len(block)) * len(table.header) > limits.MAX_SMALL_TABLE_CELLS:
            raise InputError(
                say("The file has more than {most:,} cells.", most=limits.MAX_SMALL_TABLE_CELLS)
            )
        for line, *raw, broken in block.iter_rows():
            cells = [_tidy(cell) for cell in raw]
            if broken:
                raise InputError(
                    say(
                        "Line {line} does not have the header's {count} cells.",
                        line=line,
                        count=len(cells),
                    )
                )
            if any(cells) and cells != table.header and not _is_units_row(cells):
                rows.append((line, cells))
    return table.header, rows


def _text_table(blocks: Iterator[str]) -> Table:
    first = next(blocks, "")
    lines = first.split("\n", OPENING_ROWS)[:OPENING_ROWS]
    separator = max(SEPARATORS, key=lambda mark: _fit(_split(lines, mark)))
    at, header, above, below = _find_header(_split(lines, separator))
    body = "".join(first.split("\n", at + 1)[at + 1 :])
    frames = _text_frames(chain([body], blocks), separator, len(header), first_line=at + 2)
    return Table(header, above, below, frames, point_is_decimal=separator == ",")


def _sheet_table(name: str, cells: pl.DataFrame) -> Table:
    opening = [[_tidy(cell) for cell in row] for row in cells.head(OPENING_ROWS).rows()]
    at, header, above, below = _find_header(opening)
    cells.columns = [str(index) for index in range(cells.width)]
    body = cells.with_row_index(LINE, 1).slice(at + 1).with_columns(pl.lit(False).alias(BROKEN))
    return Table(header, above, below, body.iter_slices(SHEET_BLOCK_ROWS), name, True)


def _split(lines: list[str], separator: str) -> list[list[str]]:
    try:
        rows = [next(csv.reader([line], delimiter=separator), []) for line in lines]
    except csv.Error as error:
        raise InputError(say("The file is not a table: {why}", why=str(error))) from None
    return [[_tidy(cell) for cell in row[: limits.MAX_COLUMNS + 1]] for row in rows]


def _tidy(cell: str | None) -> str:
    return (cell or "").strip().strip('"')


def _is_value(cell: str) -> bool:
    return len(cell) <= _LONGEST_VALUE and bool(_NUMBER_OR_TIME.fullmatch(cell))


def _is_units_row(cells: list[str]) -> bool:
    units = [bool(find_unit(cell)) or set(cell) == {"-"} for cell in cells if cell]
    return not any(map(_is_value, cells)) and 2 * sum(units) > len(units)


def _count_names(row: list[str]) -> int:
    return len({cell for cell in row if cell and not _is_value(cell) and not find_unit(cell)})


def _fit(rows: list[list[str]]) -> int:
    """How well a separator splits the lines: the right one frees the most values and names."""
    rows = [row for row in rows if len(row) > 1]
    values = sum(_is_value(cell) for row in rows for cell in row)
    return values + max(map(_count_names, rows), default=0)


def _find_header(rows: list[list[str]]) -> tuple[int, list[str], list[str], list[list[str]]]:
    """The header's index and cells, the row above it, and the rows of text below it."""
    if max(map(len, rows), default=0) > limits.MAX_COLUMNS:
        raise InputError(say("The file has more than {most:,} columns.", most=limits.MAX_COLUMNS))
    at = _header_index(rows)
    width = len(rows[at])

    def padded(row: list[str]) -> list[str]:
        return [cell[: limits.MAX_NAME_CHARACTERS] for cell in (row + [""] * width)[:width]]

    below = []
    for row in rows[at + 1 : at + 1 + MAX_ROWS_UNDER_HEADER]:
        if any(map(_is_value, row)):
            break
        below.append(padded(row))
    return at, padded(rows[at]), padded(rows[at - 1] if at else []), below


def _header_index(rows: list[list[str]]) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise InputError(say("The file is empty."))
    usual = sorted(filter(None, filled))[sum(map(bool, filled)) // 2]
    valued = [index for index, row in enumerate(rows) if any(map(_is_value, row))]
    data_width = max((len(rows[index]) for index in valued[len(valued) // 2 :]), default=0)
    # Export details may be wider than a narrow table. Then they end before a row that fits it.
    fitting = (
        index
        for index, row in enumerate(rows)
        if index not in valued and _count_names(row) == len(row) == data_width > 0
    )
    first_fit = next(fitting, 0)
    candidates = [i for i in range(len(rows)) if i >= first_fit or filled[i] <= data_width]
    # Titles are narrower than the table, and data rows hold fewer names than its header.
    at = max(candidates, key=lambda i: (2 * filled[i] >= usual, _count_names(rows[i])))
    for index in (index for index in valued if index < at and filled[index] > 1):
        clocks = sum(":" in cell for cell in rows[index])
        if not _count_names(rows[index]) and 0 < clocks < filled[index]:
            raise InputError(
                say(
                    "Line {line} holds data, above the header on line {at}. A file must hold one "
                    "table, with its header first.",
                    line=index + 1,
                    at=at + 1,
                )
            )
    return at


def _text_frames(
    blocks: Iterable[str], separator: str, width: int, first_line: int
) -> Iterator[pl.DataFrame]:
    surplus = str(width)
    schema = {str(index): pl.String for index in range(width + 1)}
    # Bare separators cost a cell each, so a block of short lines is parsed in parts.
    for block in _bounded(blocks, max_lines=limits.MAX_SMALL_TABLE_CELLS // (width + 1)):
        cells = _parse(block, separator, schema, first_line)
        broken = pl.col(surplus).str.strip_chars().fill_null("") != ""
        last_line = block[block.rfind("\n") + 1 :]
        if last_line.strip() and last_line.count(separator) < width - 1:
            broken |= pl.col(LINE) == pl.col(LINE).last()
        yield cells.with_columns(broken.alias(BROKEN)).drop(surplus)
        first_line += block.count("\n")


def _bounded(blocks: Iterable[str], max_lines: int) -> Iterator[str]:
    for block in blocks:
        if block.count("\n") > max_lines:
            middle = block.rfind("\n", 0, len(block) // 2) + 1 or block.find("\n") + 1
            yield from _bounded([block[:middle], block[middle:]], max_lines)
        elif block:
            yield block


def _parse(block: str, separator: str, schema: dict, first_line: int) -> pl.DataFrame:
    lines = block.count("\n") + (not block.endswith("\n"))
    try:
        cells = pl.read_csv(
            block.encode(),
            has_header=False,
            separator=separator,
            schema=schema,
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
        )
        if len(cells) == lines and f'{separator} "' not in block:
            return cells.with_row_index(LINE, first_line)
    except pl.exceptions.PolarsError:
        pass
    return _parse_loose_quotes(block, separator, schema, first_line)


def _parse_loose_quotes(block: str, separator: str, schema: dict, first_line: int) -> pl.DataFrame:
    """The slow way, for stray quotes and for line breaks inside cells."""
    reader = csv.reader(io.StringIO(block), delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], first_line
    try:
        for row in reader:
            cells = [cell or None for cell in row] + [None] * len(schema)
            rows.append([line, *cells[: len(schema)]])
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(
            say(
                "A quoted cell on line {line} is not closed properly: {why}",
                line=line,
                why=str(error),
            )
        ) from None
    return pl.DataFrame(rows, schema={LINE: pl.UInt32, **schema}, orient="row")
