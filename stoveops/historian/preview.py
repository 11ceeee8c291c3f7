"""A look at a file before it is imported: its first rows, its tags and a draft map for them."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from stoveops.historian import limits
from stoveops.historian.layout import Kind, Layout, tag_names
from stoveops.historian.reader import laid_out_tables
from stoveops.historian.source import Source
from stoveops.historian.suggest import suggest
from stoveops.historian.table import BROKEN, LINE, Table
from stoveops.historian.tagmap import PHASE, TagMap, Tags, code_key
from stoveops.process.site import Site

ROWS_SHOWN = 8
MAX_STATES = 12
# A long file may be sorted by tag, with its last tag far down. This many blocks take a second.
BLOCKS_SEARCHED = 50


class FoundTag(Struct):
    names: list[str]
    unit: str | None
    values: list[str]  # its first distinct cells
    target: str = ""
    suggested: bool = False  # guessed from the name, rather than known from the map


class Preview(Struct):
    layout: str
    stove_column: bool
    header: list[str]
    rows: list[list[str]]
    tags: list[FoundTag]
    complete: bool  # no tag can be hiding further down
    draft: TagMap  # the known map, with the suggestions added


def preview(file: IO[bytes], site: Site, known: TagMap, encoding: str | None = None) -> Preview:
    tags, first = Tags(known, site), None
    found: dict[str, FoundTag] = {}
    complete = True
    for table, layout, head in laid_out_tables(Source(file), encoding, []):
        first = first or (table, layout, head.head(ROWS_SHOWN))
        for tag in _tags_in(table, layout, head):
            if tag.names[0] in found:
                earlier = found[tag.names[0]]
                earlier.values = list(dict.fromkeys(earlier.values + tag.values))[:MAX_STATES]
            elif len(found) < limits.MAX_COLUMNS:
                found[tag.names[0]] = _with_target(tag, layout, tags)
        complete &= layout.kind is not Kind.LONG or next(table.blocks, None) is None
    assert first  # or `laid_out_tables` has raised
    table, layout, head = first
    _drop_doubled_suggestions(list(found.values()))
    rows = [[cell or "" for cell in row] for row in head.drop(LINE, BROKEN).rows()]
    guesses = {name: tag.target for name, tag in found.items() if tag.suggested}
    draft = replace(known, tags=known.tags | guesses)
    stove_column = layout.stove is not None
    return Preview(
        layout.kind, stove_column, table.header, rows, [*found.values()], complete, draft
    )


def state_codes(tags: list[FoundTag]) -> list[str]:
    """The codes seen in the tags that are mapped to a phase."""
    states = (cell for tag in tags if tag.target.endswith(f".{PHASE}") for cell in tag.values)
    return sorted({code_key(cell): cell for cell in states if code_key(cell)}.values())[:MAX_STATES]


def _tags_in(table: Table, layout: Layout, head: pl.DataFrame) -> Iterator[FoundTag]:
    if layout.kind is not Kind.LONG:
        for column in layout.values:
            cells = head[str(column.index)].drop_nulls().str.strip_chars()
            values = cells.unique(maintain_order=True).head(MAX_STATES).to_list()
            yield FoundTag(column.names, column.unit, values)
        return
    name = pl.col(str(layout.tag)).str.strip_chars(' \t"').alias("name")
    value = pl.col(str(layout.values[0].index)).drop_nulls().str.strip_chars()
    for block in chain([head], islice(table.blocks, BLOCKS_SEARCHED)):
        named = block.filter(~name.is_in(["", *table.header]) & ~name.str.starts_with("$"))
        groups = named.group_by(name, maintain_order=True)
        distinct = groups.agg(value.unique(maintain_order=True).head(MAX_STATES))
        for tag, values in distinct.head(limits.MAX_COLUMNS).rows():
            yield FoundTag(tag_names(tag), None, values)


def _with_target(tag: FoundTag, layout: Layout, tags: Tags) -> FoundTag:
    stove_column = layout.stove is not None
    if known := tags.target(tag.names, stove_column):
        return replace(tag, target=str(known))
    guess = suggest(tag.names, tags.stoves, stove_column)
    return replace(tag, target=str(guess), suggested=True) if guess else tag


def _drop_doubled_suggestions(found: list[FoundTag]) -> None:
    """Of two thermocouples in one dome, only the first is suggested."""
    used = Counter(tag.target for tag in found if not tag.suggested)
    for tag in found:
        if tag.suggested and used[tag.target]:
            tag.target, tag.suggested = "", False
        used[tag.target] += 1
