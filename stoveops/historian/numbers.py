"""Reading numbers, whichever of the point and the comma is the decimal mark."""

from collections import defaultdict
from collections.abc import Hashable

import polars as pl

from stoveops.historian.names import shown
from stoveops.process.advice import say
from stoveops.process.errors import InputError

DECIMAL_MARKS = {"point": ".", "comma": ","}

# 1.234 and 1,234 read both ways. Every other number with a mark in it reads one way at most.
_DOUBTFUL = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_SHAPES = {
    ".": r"^[-+]?(\d*|\d{1,3}(,\d{2,3})*,\d{3})(\.\d*)?([eE][-+]?\d+)?$",
    ",": r"^[-+]?(\d*|\d{1,3}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?$",
}
_SPACED_THOUSANDS = r"(\d)[ '’](\d{3})"


class NumberReader:
    """Learns the decimal mark from each column's own numbers, or else from the whole file's.

    A doubtful number may come before the one that explains it. It is then read on a guess, and
    `guessed_right` tells at the end whether the file has to be read again.
    """

    def __init__(self, decimal: str | None = None) -> None:
        self._stated = DECIMAL_MARKS[decimal] if decimal else None
        self._seen: dict[Hashable, set[str]] = defaultdict(set)
        self._guesses: dict[tuple[Hashable, str], str] = {}  # by column and mark, an example

    def read(self, column: Hashable, text: pl.Series, point_is_decimal: bool = False) -> pl.Series:
        """The numbers in `text`, with null for anything else."""
        plain = text.cast(pl.Float64, strict=False)
        if plain.null_count() == text.null_count() and self._is_point(column, point_is_decimal):
            return plain
        spellings = text.drop_nulls().unique()
        numbers = self._read_spellings(column, spellings, point_is_decimal)
        return text.replace_strict(spellings, numbers, default=None, return_dtype=pl.Float64)

    def learn(self, text: pl.Series) -> None:
        """Take evidence from cells whose values are not needed."""
        self._seen[None] |= self._proven_marks(_tidy(text.drop_nulls().unique()))

    def guessed_right(self) -> bool:
        guesses, self._guesses = self._guesses, {}
        for (column, _), example in guesses.items():
            if not self._mark(column):
                raise InputError(
                    say(
                        "The file does not show whether the mark in {example} is a decimal mark or"
                        " a thousands mark. Say which mark is the decimal one with --decimal point"
                        " or --decimal comma.",
                        example=shown(example),
                    )
                )
        return all(self._mark(column) == mark for column, mark in guesses)

    def _is_point(self, column: Hashable, point_is_decimal: bool) -> bool:
        if self._stated:
            return self._stated == "."
        return self._seen[column] == {"."} or (point_is_decimal and "," not in self._file_marks())

    def _file_marks(self) -> set[str]:
        return set().union(*self._seen.values())

    def _mark(self, column: Hashable) -> str | None:
        marks = self._seen[column] or self._file_marks()
        return self._stated or (next(iter(marks)) if len(marks) == 1 else None)

    def _read_spellings(self, column: Hashable, raw: pl.Series, point_default: bool) -> pl.Series:
        text = _tidy(raw)
        self._seen[column] |= self._proven_marks(text)
        doubtful = text.filter(text.str.contains(_DOUBTFUL))
        mark = self._mark(column)
        if not mark and self._is_point(column, point_default):
            doubtful = doubtful.filter(doubtful.str.contains(",", literal=True))
        if len(doubtful):
            self._guesses.setdefault((column, mark or "."), doubtful[0])
        first, second = (",", ".") if mark == "," else (".", ",")
        return _with_mark(text, first).fill_null(_with_mark(text, second))

    @staticmethod
    def _proven_marks(text: pl.Series) -> set[str]:
        point, comma = (_with_mark(text, mark).is_not_null() for mark in ".,")
        # 1,234.5 and 12.5 prove the point. 1,234 proves nothing, and neither does 1234.
        clear = ~text.str.contains(_DOUBTFUL)
        proofs = {".": point & ~comma & clear, ",": comma & ~point & clear}
        return {mark for mark, proof in proofs.items() if proof.any()}


def read_numbers(
    columns: dict[str, list[str]], decimal: str | None = None
) -> dict[str, list[float | None]]:
    """The numbers in the columns of a small table. `decimal` is "point", "comma" or unknown."""
    reader = NumberReader(decimal)
    while True:
        numbers = {
            name: reader.read(name, pl.Series(cells, dtype=pl.String)).to_list()
            for name, cells in columns.items()
        }
        if reader.guessed_right():
            return numbers


def _tidy(text: pl.Series) -> pl.Series:
    text = text.str.normalize("NFKC").str.strip_chars(" \t\"'=").str.strip_suffix("%")
    text = text.str.strip_chars().str.replace("−", "-", literal=True)
    return text.str.replace_all(_SPACED_THOUSANDS, "${1}${2}").str.replace(
        _SPACED_THOUSANDS, "${1}${2}"
    )


def _with_mark(text: pl.Series, mark: str) -> pl.Series:
    thousands = "," if mark == "." else "."
    plain = text.str.replace_all(thousands, "", literal=True).str.replace(",", ".", literal=True)
    # "0,125" has the shape of thousands, but nobody groups after a lone zero.
    fits = text.str.contains(_SHAPES[mark]) & ~text.str.contains(rf"^[-+]?0\d*[{thousands}]")
    return plain.cast(pl.Float64, strict=False).set(~fits, None)
