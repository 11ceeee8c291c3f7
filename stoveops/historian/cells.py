"""From one tag's cells to its values, in our units, with what is wrong with them counted."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from stoveops.historian.names import shown
from stoveops.historian.numbers import NumberReader
from stoveops.historian.report import FileReport, Flaw
from stoveops.historian.rows import BAD, Mask, Values, impossible
from stoveops.historian.tagmap import PHASE, Tags, Target
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.history import PHASE_CODES
from stoveops.process.signals import SIGNALS
from stoveops.process.units import conversion

# Enough to lose nothing measured, and few enough to drop the noise that conversion adds.
CONVERTED_DECIMALS = 6


@dataclass(frozen=True, slots=True)
class Tag:
    name: str
    target: Target
    unit: str | None


class CellReader:
    def __init__(self, tags: Tags, numbers: NumberReader, report: FileReport) -> None:
        self._tags, self._numbers, self._report = tags, numbers, report
        self.known_states = 0

    def read(self, tag: Tag, text: pl.Series, bad: Mask | None, point_is_decimal: bool) -> Values:
        """NaN for an empty cell, and BAD for one that holds no value to trust."""
        if bad is not None and bad.any():
            self._count(Flaw.QUALITY, bad, tag, text)
            text = text.clone().scatter(np.flatnonzero(bad), None)
        if tag.target.field == PHASE:
            values = self._states(tag, text)
        else:
            values = self._measurements(tag, text, point_is_decimal)
        if bad is not None:
            values[bad] = BAD
        return values

    def _states(self, tag: Tag, text: pl.Series) -> Values:
        codes = {
            code: float(PHASE_CODES[phase])
            for code in text.drop_nulls().unique()
            if (phase := self._tags.phase(code))
        }
        self.known_states += len(codes)
        states = text.replace_strict(codes, default=None, return_dtype=pl.Float64)
        return self._with_words_marked(Flaw.UNKNOWN_STATE, tag, text, states)

    def _measurements(self, tag: Tag, text: pl.Series, point_is_decimal: bool) -> Values:
        numbers = self._numbers.read(tag.name, text, point_is_decimal)
        values = self._with_words_marked(Flaw.WORD, tag, text, numbers.fill_nan(None))
        worded = np.isinf(values) & ~numbers.is_infinite().fill_null(False).to_numpy()
        signal = SIGNALS[tag.target.field]
        if tag.unit and (scaling := self._scaling(tag, tag.unit)) != (1, 0):
            self._report.converted[tag.name] = tag.unit
            dead = (values == 0) & signal.zero_is_dead
            with np.errstate(over="ignore"):
                converted = np.round(values * scaling[0] + scaling[1], CONVERTED_DECIMALS)
            values = np.where(dead, 0, converted)
        wrong = impossible(signal, values)
        self._count(Flaw.IMPOSSIBLE, wrong & ~worded, tag, text)
        values[wrong] = BAD
        return values

    def _with_words_marked(self, flaw: Flaw, tag: Tag, text: pl.Series, read: pl.Series) -> Values:
        values = read.to_numpy(writable=True)
        if read.null_count() > text.null_count():
            words = (read.is_null() & (text.str.strip_chars(' \t"\xa0') != "")).fill_null(False)
            self._count(flaw, words.to_numpy(), tag, text)
            values[words.to_numpy()] = BAD
        return values

    def _scaling(self, tag: Tag, unit: str) -> tuple[float, float]:
        try:
            return conversion(unit, tag.target.field)
        except InputError as error:
            raise InputError(
                say(
                    "The tag {name} does not fit: {why} Correct its entry in the map, or give its "
                    "true unit there under [units].",
                    name=shown(tag.name),
                    why=str(error),
                )
            ) from None

    def _count(self, flaw: Flaw, which: Mask, tag: Tag, text: pl.Series) -> None:
        if which.any():
            example = f"{shown(text[int(which.argmax())] or '')} in {shown(tag.name)}"
            self._report.flaw(flaw, int(which.sum()), example)
