"""Accounting for every row of a table: taken, or skipped and why."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from stoveops.historian import limits
from stoveops.historian.daylight import Instants
from stoveops.historian.layout import Kind, Layout, ValueColumn
from stoveops.historian.names import name_key
from stoveops.historian.report import FileReport, Skip
from stoveops.historian.rows import Mask
from stoveops.historian.table import BROKEN, LINE, Table
from stoveops.historian.tagmap import Tags
from stoveops.process.advice import say
from stoveops.process.errors import InputError

HEADINGS_CHECKED = 200  # in each block


@dataclass(frozen=True)
class Ledger:
    table: Table
    layout: Layout
    columns: list[ValueColumn]  # those in use
    tags: Tags
    report: FileReport

    def count(
        self,
        block: pl.DataFrame,
        taken: Iterable[np.ndarray],
        instants: list[Instants],
        usable: Mask,
    ) -> None:
        report = self.report
        report.rows += len(block)
        left = np.ones(len(block), bool)
        for rows in taken:
            left[rows] = False
        if not left.any():
            return
        rest = block.filter(left)
        readable = np.any([one.readable[left] for one in instants], axis=0)
        exists = np.any([one.exists[left] for one in instants], axis=0)
        cells = pl.exclude(LINE, BROKEN).str.strip_chars(' \t"').fill_null("")
        tag = pl.lit("") if self.layout.tag is None else pl.col(str(self.layout.tag))
        blank, digits, marker = rest.with_columns(
            blank=pl.all_horizontal(cells == ""),
            digits=pl.any_horizontal(cells.str.contains(r"^[-+]?[\d.,]*\d$|\d:\d\d")),
            marker=tag.str.contains(r"^\W*\$").fill_null(False),
        ).select("blank", "digits", "marker")
        reasons = {
            Skip.BLANK: blank.to_numpy(),
            Skip.MARKER: marker.to_numpy(),
            Skip.HEADING: ~readable & ~digits.to_numpy(),
            Skip.BROKEN: rest[BROKEN].to_numpy(),
            Skip.NO_TIME: ~readable,
            Skip.NO_SUCH_TIME: ~exists,
            Skip.UNKNOWN_STOVE: ~usable[left],
            Skip.UNMAPPED: np.ones(len(rest), bool),
        }
        unexplained = np.ones(len(rest), bool)
        for why, applies in reasons.items():
            which = unexplained & applies
            report.skip(why, int(which.sum()), rest[LINE][int(which.argmax())])
            unexplained &= ~applies
        self._refuse_another_header(rest.filter(reasons[Skip.HEADING] & ~reasons[Skip.BLANK]))

    def _refuse_another_header(self, headings: pl.DataFrame) -> None:
        """The rows under it would be taken for the first header's tags."""
        table, stove_column = self.table, self.layout.stove is not None
        known = [[name_key(c) for c in row] for row in (table.header, table.above, *table.below)]
        distinct = headings.unique(pl.exclude(LINE), keep="first", maintain_order=True)
        for line, *cells, _ in distinct.head(HEADINGS_CHECKED).iter_rows():
            cells = [(cell or "")[: limits.MAX_NAME_CHARACTERS] for cell in cells]
            keys = [name_key(cell) for cell in cells]
            moved = [i for i, key in enumerate(keys) if key not in [row[i] for row in known]]
            headed = any(keys[c.time.clock] == known[0][c.time.clock] != "" for c in self.columns)
            if (headed and any(column.index in moved for column in self.columns)) or (
                self.layout.kind is not Kind.LONG
                and any(self.tags.target([cells[i]], stove_column) for i in moved)
            ):
                raise InputError(
                    say(
                        "Line {line} starts a table with other columns than the first. Save each "
                        "table as a file or a worksheet of its own.",
                        line=line,
                    )
                )
