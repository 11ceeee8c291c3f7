"""The units that plants write, and how to turn each into ours."""

import re
from typing import NamedTuple

from stoveops.historian.names import fold


class Unit(NamedTuple):
    ours: str  # as in SIGNALS
    scale: float = 1.0
    offset: float = 0.0


_SPELLINGS = {
    "°c degc c celsius 摄氏度 度": Unit("°C"),
    "°f degf f fahrenheit": Unit("°C", 5 / 9, -160 / 9),
    "k kelvin": Unit("°C", 1, -273.15),
    "kpa kpag 千帕": Unit("kPa"),
    "pa 帕": Unit("kPa", 0.001),
    "mpa 兆帕": Unit("kPa", 1000),
    "mbar mbarg hpa": Unit("kPa", 0.1),
    "bar barg": Unit("kPa", 100),
    "psi psig": Unit("kPa", 6.894757),
    "mmh2o mmwc mmwg mmws": Unit("kPa", 0.00980665),
    "inh2o inwc": Unit("kPa", 0.249089),
    "kgf/cm2 kg/cm2": Unit("kPa", 98.0665),
    "nm3/h m3/h nm3/hr m3/hr": Unit("Nm³/h"),
    "nm3/min m3/min": Unit("Nm³/h", 60),
    "nm3/s m3/s": Unit("Nm³/h", 3600),
    "knm3/h km3/h": Unit("Nm³/h", 1000),
    "万nm3/h 万m3/h": Unit("Nm³/h", 10_000),
    "% pct percent vol% %open": Unit("%"),
}
_UNITS = {spelling: unit for group, unit in _SPELLINGS.items() for spelling in group.split()}


def find_unit(text: str) -> Unit | None:
    return _UNITS.get(re.sub(r"[\s()\[\]^.]", "", fold(text)))
