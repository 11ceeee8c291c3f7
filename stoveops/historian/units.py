"""Recognising the unit that an export writes beside a tag."""

import re

from stoveops.historian.names import fold
from stoveops.process.units import UNITS

_OTHER_SPELLINGS = {
    "°C": "degc c celsius 摄氏度",
    "°F": "degf f fahrenheit",
    "kPa": "kpag 千帕",
    "Pa": "帕",
    "MPa": "兆帕",
    "mbar": "mbarg",
    "bar": "barg",
    "psi": "psig",
    "mmH2O": "mmwc mmwg mmws",
    "inH2O": "inwc",
    "Nm³/h": "m3/h nm3/hr m3/hr",
    "Nm³/min": "m3/min",
    "Nm³/s": "m3/s",
    "kNm³/h": "km3/h",
    "%": "pct percent vol% %open",
}
_BY_SPELLING = {
    spelling: unit
    for units in UNITS.values()
    for unit in units
    for spelling in (fold(unit), *_OTHER_SPELLINGS.get(unit, "").split())
}


def find_unit(text: str) -> str | None:
    """The name in `process.units` of the unit that `text` spells, if it spells one."""
    return _BY_SPELLING.get(re.sub(r"[\s()\[\]^.]", "", fold(text)))
