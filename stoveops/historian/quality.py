"""Telling good values from bad by a historian's quality column."""

from collections import Counter

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stoveops.historian.names import name_key, shown
from stoveops.historian.tagmap import code_key
from stoveops.process.advice import say
from stoveops.process.errors import InputError

_GOOD_WORDS = ("good", "ok", "valid", "normal", "gut", "好", "良", "正常", "有效")
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")
# OPC DA, WinCC and FactoryTalk: the top bit of the low byte is set on a good value.
_OPC_DA_GOOD = range(128, 256)
_OPC_UA_FIRST_NOT_GOOD = 0x4000_0000
_PERCENT_GOOD = 100


class Quality:
    """One quality column. Historians disagree on whether 0 is good, so its first codes decide."""

    def __init__(self, name: str, first_cells: pl.Series, good_codes: set[str]) -> None:
        self._name, self._key, self._stated = name, name_key(name), good_codes
        numbers = (_number(cell) for cell in first_cells.drop_nulls())
        self._first_codes = Counter(number for number in numbers if number is not None)

    def is_bad(self, cells: pl.Series) -> NDArray[np.bool_]:
        bad = [code for code in cells.drop_nulls().unique() if not self._is_good(code)]
        return cells.is_in(bad).fill_null(False).to_numpy()

    def _is_good(self, cell: str) -> bool:
        key = code_key(cell)
        if not key:
            return True
        if self._stated:
            return key in self._stated
        if self._key == "questionable":
            return key in _NO
        number = _number(cell)
        if number is None:
            return key.startswith(_GOOD_WORDS) or key in _YES
        if number in (0, 1):
            return number == self._good_of_0_and_1()
        return 0 < number < 2**16 and (number % 256 in _OPC_DA_GOOD or number == _PERCENT_GOOD)

    def _good_of_0_and_1(self) -> int | None:
        codes = self._first_codes
        if "valid" in self._key or "good" in self._key:
            return 1
        if "statuscode" in self._key or any(code >= _OPC_UA_FIRST_NOT_GOOD for code in codes):
            return 0
        if any(code in _OPC_DA_GOOD or code == _PERCENT_GOOD for code in codes):
            return None
        usual = 0 if "status" in self._key else 1
        if 2 * codes[usual] > codes.total():
            return usual
        raise InputError(
            say(
                "The column {name} does not show whether 0 or 1 marks a good value. Say so in the "
                "map file, under [quality], with good = [0] or good = [1].",
                name=shown(self._name),
            )
        )


def _number(cell: str) -> int | None:
    text = cell.strip()
    try:
        return int(text, 16) if text[:2].lower() == "0x" else int(code_key(text))
    except ValueError:
        return None
