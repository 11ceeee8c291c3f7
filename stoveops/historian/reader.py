"""Reading a historian's export from end to end."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import IO
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import polars as pl

from stoveops.historian import times
from stoveops.historian.align import Aligner, window_ms
from stoveops.historian.cells import CellReader
from stoveops.historian.dates import DateReader
from stoveops.historian.extract import Context, Extractor
from stoveops.historian.layout import Kind, Layout, find_layout
from stoveops.historian.names import shown
from stoveops.historian.numbers import NumberReader
from stoveops.historian.options import Options
from stoveops.historian.report import FileReport, Flaw, Skip
from stoveops.historian.rows import Rows
from stoveops.historian.source import Source
from stoveops.historian.spool import Spool
from stoveops.historian.table import BROKEN, LINE, Table, open_tables
from stoveops.historian.tagmap import TagMap, Tags
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.samples import from_ms
from stoveops.process.site import Site

IN_MEMORY_BYTES = 2**25
CELLS_SAMPLED_FOR_MARKS = 20_000


@dataclass(frozen=True)
class Export:
    """A file that was read to its end. Its report is complete once `windows` has run out."""

    report: FileReport
    window_count: int
    windows: Iterator[dict[str, Rows]]  # rows by stove, oldest first


@contextmanager
def read_export(
    file: IO[bytes],
    site: Site,
    tag_map: TagMap | None = None,
    options: Options | None = None,
    progress: Callable[[float], None] = lambda share: None,
    scratch_folder: str | None = None,
) -> Iterator[Export]:
    """Read the whole file first, so that anything wrong with it is known before a row is used."""
    options = options or Options()
    tags = Tags(tag_map or TagMap(), site)
    numbers, dates = NumberReader(options.decimal), DateReader(options.date_order)
    zone = _checked_zone(options.time_zone or site.battery.time_zone)
    resolution_ms = 1000 if site.battery.sample_seconds >= 1 else 10
    with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=scratch_folder) as scratch:
        # A second reading is needed only if something late in the file overturned a guess.
        settled = False
        while not settled:
            report, spool = FileReport(), Spool(scratch, window_ms(site))
            cells = CellReader(tags, numbers, report)
            context = Context(tags, cells, dates, report, zone, resolution_ms)
            _spool_file(Source(file), options, context, numbers, spool, progress)
            settled = all([dates.guessed_right(), numbers.guessed_right()])
        _refuse_if_useless(context)
        aligner = Aligner(spool, Kind(report.layout), site, report)
        yield Export(report, len(spool.windows), aligner.windows())


def laid_out_tables(
    source: Source, encoding: str | None, skipped_sheets: list[str]
) -> Iterator[tuple[Table, Layout, pl.DataFrame]]:
    """Each table that has times in it, with its layout and its first block."""
    problem, found = InputError(say("The file has no rows of data.")), False
    for table in open_tables(source, encoding):
        try:
            if (head := next(table.blocks, None)) is None:
                raise InputError(say("The file has a header but no rows of data."))
            layout = find_layout(table, head)
        except InputError as error:
            problem = error
            skipped_sheets.append(shown(table.sheet))
            continue
        found = True
        yield table, layout, head
    if not found:
        raise problem


def _spool_file(
    source: Source,
    options: Options,
    context: Context,
    numbers: NumberReader,
    spool: Spool,
    progress: Callable[[float], None],
) -> None:
    report = context.report
    for table, layout, head in laid_out_tables(source, options.encoding, report.skipped_sheets):
        extractor = Extractor(table, layout, head, context)
        if not extractor.has_tags:
            report.skipped_sheets.append(shown(table.sheet))
            continue
        # Sheets laid out in different ways are aligned by the most general rules.
        report.layout = layout.kind if report.layout in ("", layout.kind) else Kind.LONG
        opening = head.drop(LINE, BROKEN).head(CELLS_SAMPLED_FOR_MARKS // len(table.header))
        numbers.learn(pl.concat(opening.get_columns()))
        _hint_date_order(layout, head, context.dates)
        for block in chain([head], table.blocks):
            for piece in extractor.pieces(block):
                spool.add(piece)
            progress(source.share_read)
        for piece in extractor.repeated_hours():
            spool.add(piece)


def _hint_date_order(layout: Layout, head: pl.DataFrame, dates: DateReader) -> None:
    time = layout.values[0].time
    if layout.day_count is not None and not time.numeric:
        wall = times.read_counts(head[str(layout.day_count)].head(1), 1000)[times.WALL][0]
        if wall and (text := times.date_part(time.text(head).head(1))[0]):
            dates.hint(text, from_ms(wall).date())


def _checked_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            say("{name} is not a time zone such as 'Asia/Shanghai'.", name=shown(name))
        ) from None


def _refuse_if_useless(context: Context) -> None:
    report = context.report
    states = report.flawed.get(Flaw.UNKNOWN_STATE)
    if states and not context.cells.known_states and re.match(r"'\W*\d", states.example):
        raise InputError(
            say(
                "The map does not say what the state {example} means. List the codes under "
                '[phases], as in 1 = "on_gas".',
                example=states.example,
            )
        )
    if report.taken:
        return
    if stoves := report.skipped.get(Skip.UNKNOWN_STOVE):
        raise InputError(
            say(
                "The stove on line {example} is not in this battery, nor is any other in the file."
                " The battery has {stoves}.",
                example=stoves.example,
                stoves=", ".join(context.tags.stoves),
            )
        )
    if report.unmapped:
        raise InputError(
            say(
                "None of the file's tags is mapped to a signal: {unmapped}. Give a map with --map;"
                " --suggest-map drafts one.",
                unmapped=", ".join(report.unmapped[:8]),
            )
        )
    reasons = {
        Skip.REPEATED_HOUR: say("is in the hour that daylight saving repeats; see --time-zone"),
        Skip.NO_SUCH_TIME: say("is in the hour that daylight saving skips; see --time-zone"),
        Skip.BROKEN: say("does not have as many cells as the header"),
        Skip.NO_TIME: say("has no readable date and time"),
    }
    for why, words in reasons.items():
        if skipped := report.skipped.get(why):
            raise InputError(
                say("No row can be used. Line {number} {why}.", number=skipped.example, why=words)
            )
    raise InputError(say("The file has no rows of data."))
