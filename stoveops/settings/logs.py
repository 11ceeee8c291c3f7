"""Logs go to standard error: as text on a terminal, and otherwise as JSON lines."""

import logging
import os
import sys

from stoveops.process.errors import InputError


def _choice(variable: str, choices: list[str], default: str) -> str:
    chosen = os.environ.get(variable, "").strip().lower() or default
    if chosen not in choices:
        raise InputError(f"{variable} must be one of {', '.join(choices)}, not {chosen!r}.")
    return chosen


_format = _choice(
    "STOVEOPS_LOG_FORMAT", ["json", "text"], "text" if sys.stderr.isatty() else "json"
)
_level = _choice("STOVEOPS_LOG_LEVEL", ["debug", "info", "warning", "error"], "info").upper()
_libraries_level = "ERROR" if _level == "ERROR" else "WARNING"

logging.captureWarnings(True)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {"()": "stoveops.upkeep.logs.JsonFormatter"},
        "text": {"()": "stoveops.upkeep.logs.TextFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _format}},
    "root": {"handlers": ["stderr"], "level": _libraries_level},
    "loggers": {
        **{name: {"level": _level} for name in ("stoveops", "dashboard", "inference", "casebase")},
        "django": {"handlers": [], "level": _libraries_level},
        "psycopg.pool": {"level": "ERROR"},  # it warns of every attempt to reconnect
        # These log every failed poll. The collector logs once when a link drops.
        **{name: {"level": "CRITICAL"} for name in ("asyncua", "mqtt", "pymodbus")},
    },
}
