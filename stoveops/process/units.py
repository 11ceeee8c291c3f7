"""The units that plants measure in, and how each becomes ours."""

import unicodedata

from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.signals import SIGNALS

# Our unit, then theirs with the factor and offset for: ours = theirs * factor + offset.
UNITS: dict[str, dict[str, tuple[float, float]]] = {
    "°C": {"°C": (1, 0), "°F": (5 / 9, -160 / 9), "K": (1, -273.15)},
    "kPa": {
        "kPa": (1, 0),
        "Pa": (0.001, 0),
        "hPa": (0.1, 0),
        "MPa": (1000, 0),
        "mbar": (0.1, 0),
        "bar": (100, 0),
        "mmH2O": (0.00980665, 0),
        "inH2O": (0.2490889, 0),
        "psi": (6.894757, 0),
    },
    "Nm³/h": {"Nm³/h": (1, 0), "Nm³/min": (60, 0), "Nm³/s": (3600, 0), "kNm³/h": (1000, 0)},
    "%": {"%": (1, 0), "fraction": (100, 0)},
}


def conversion(unit: str, signal: str) -> tuple[float, float]:
    """The factor and offset that turn a value of `signal` in `unit` into our unit."""
    known = UNITS[SIGNALS[signal].unit]
    for name, found in known.items():
        if _plain(name) == _plain(unit):
            return found
    raise InputError(
        say(
            "{unit!r} is not a unit of {signal}. Use one of {known}.",
            unit=unit[:20],
            signal=signal,
            known=", ".join(known),
        )
    )


def _plain(unit: str) -> str:
    """One spelling for "°C", "℃" and "deg C", or for "Nm³/h" and "nm3/h"."""
    folded = unicodedata.normalize("NFKC", unit).casefold()
    return folded.replace("deg", "").replace("°", "").replace(" ", "")
