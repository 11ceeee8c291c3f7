"""The numbers behind a screen's charts, as a table for each stove."""

from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np

from dashboard.room.screen import Screen
from stoveops.control.loop.orders import CONTROLLERS, Mode
from stoveops.control.models import AdviceRecord
from stoveops.plant.models import Battery, Stove
from stoveops.plant.readings import load_columns
from stoveops.process.signals import Phase
from stoveops.process.site import Site

Table = dict[str, list[Any]]  # columns by name; "time" is in ms, and NaN is sent as null

MAX_ROWS = 20_000  # for each stove: what a browser holds at most
OVERVIEW_SIGNALS = ["dome_temp", "waste_gas_temp", "blast_temp"]
STOVE_SIGNALS = [*OVERVIEW_SIGNALS, "outlet_temp", "gas_valve", "air_valve"]
STOVE_SIGNALS += ["gas_flow", "air_flow", "gas_pressure", "air_pressure"]
DECIMALS = 2


def window_ms(screen: Screen, site: Site) -> int:
    return round(1000 * min(screen.minutes * 60, MAX_ROWS * site.battery.sample_seconds))


def load_trend(screen: Screen, battery: Battery, since_ms: int, until_ms: int) -> dict[str, Any]:
    """All that came after `since_ms`, up to and with `until_ms`."""
    stoves, times = battery.stoves_by_name, (since_ms + 1, until_ms)
    if screen.stove:
        tables = {screen.stove: _stove_table(stoves[screen.stove], *times)}
    else:
        tables = {name: _readings(stoves[name], OVERVIEW_SIGNALS, *times) for name in stoves}
    return {"since": since_ms, "until": until_ms, "stoves": tables}


def charge_key(controller: str, mode: str) -> str | None:
    """Who was in charge of the valve, and how. In off and shadow nobody is."""
    return f"{controller} {mode}" if controller and mode in (Mode.AUTO, Mode.ADVISORY) else None


def _stove_table(stove: Stove, first_ms: int, last_ms: int) -> Table:
    table = _readings(stove, STOVE_SIGNALS, first_ms, last_ms)
    compared = _advice(stove, table["time"]) | {"valve_on_gas": list(table["gas_valve"])}
    # A valve that is shut, or still opening, would flatten every line of the comparison.
    for start_ms, end_ms in _not_firing(stove, first_ms, last_ms):
        rows = slice(bisect_left(table["time"], start_ms), bisect_right(table["time"], end_ms))
        for column in compared.values():
            column[rows] = [None] * len(column[rows])
    return table | compared


def _not_firing(stove: Stove, first_ms: int, last_ms: int) -> list[tuple[int, float]]:
    """From the start of each other phase to the end of the light-off that may follow it."""
    light_off_ms = stove.battery.site.limits.light_off_seconds * 1000
    spans = stove.spans.filter(end_ms__gte=first_ms - light_off_ms, start_ms__lte=last_ms)
    others = spans.exclude(phase=Phase.ON_GAS).values_list("start_ms", "end_ms")
    return [(start_ms, end_ms + light_off_ms) for start_ms, end_ms in others]


def _readings(stove: Stove, signals: list[str], first_ms: int, last_ms: int) -> Table:
    times, *columns = load_columns(stove, signals, first_ms, last_ms)[-MAX_ROWS:].T
    values = (column.round(DECIMALS).tolist() for column in columns)
    return {"time": times.astype(np.int64).tolist(), **dict(zip(signals, values, strict=True))}


def _advice(stove: Stove, times: list[int]) -> Table:
    table: Table = {name: [None] * len(times) for name in ("charge", *CONTROLLERS)}
    if not times:
        return table
    row_at = {time_ms: row for row, time_ms in enumerate(times)}
    records = AdviceRecord.objects.filter(stove=stove, time_ms__range=(times[0], times[-1]))
    for time_ms, controller, mode, *wanted in records.values_list(
        "time_ms", "controller", "mode", *CONTROLLERS
    ):
        if (row := row_at.get(time_ms)) is not None:
            table["charge"][row] = charge_key(controller, mode)
            for name, position in zip(CONTROLLERS, wanted, strict=True):
                table[name][row] = position and round(position, DECIMALS)
    return table
