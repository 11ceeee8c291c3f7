"""Readings to and from their table, in plain SQL: the ORM is ten times slower at this."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from stoveops.plant.models import Battery, Stove
from stoveops.plant.prepared import prepared_cursor
from stoveops.process.history import PHASE_CODES, PHASES_BY_CODE, History, StoveHistory
from stoveops.process.samples import from_ms
from stoveops.process.signals import SIGNALS, Reading, Sample

END_OF_TIME_MS = 2**62
SIGNAL_BITS = {name: 1 << index for index, name in enumerate(SIGNALS)}

_SIGNAL_COLUMNS = ", ".join(SIGNALS)
_signal_values = attrgetter(*SIGNALS)

# What is stored stays. A repeat can only fill in what was missing.
_MERGE = f"""
    INSERT INTO plant_reading AS stored (stove_id, time_ms, phase, bad, {_SIGNAL_COLUMNS})
    VALUES ({", ".join(["%s"] * (4 + len(SIGNALS)))})
    ON CONFLICT (stove_id, time_ms) DO UPDATE SET
        phase = COALESCE(NULLIF(stored.phase, 0), excluded.phase),
        bad = stored.bad | excluded.bad,
        {", ".join(f"{name} = COALESCE(stored.{name}, excluded.{name})" for name in SIGNALS)}
"""


def signal_mask(names: Iterable[str]) -> int:
    return sum(SIGNAL_BITS.get(name, 0) for name in names)


def merge_readings(battery: Battery, timed: Iterable[tuple[int, Reading]]) -> None:
    rows = [
        (
            battery.stoves_by_name[reading.stove].pk,
            time_ms,
            PHASE_CODES[reading.phase] if reading.phase else 0,
            signal_mask(reading.bad),
            *_signal_values(reading),
        )
        for time_ms, reading in timed
    ]
    with prepared_cursor() as cursor:
        cursor.executemany(_MERGE, rows)


def load_samples(battery: Battery, first_ms: int, last_ms: int) -> list[Sample]:
    """The stored samples between two times, both included, oldest first."""
    names = {stove.pk: name for name, stove in battery.stoves_by_name.items()}
    rows = _select(f"time_ms, stove_id, phase, bad, {_SIGNAL_COLUMNS}", [*names], first_ms, last_ms)
    zone = battery.site.zone
    return [
        Sample(from_ms(time_ms).astimezone(zone), [_reading(names[r[1]], *r[2:]) for r in group])
        for time_ms, group in groupby(rows, itemgetter(0))
    ]


def load_stove_history(
    stove: Stove, first_ms: int = 0, last_ms: int = END_OF_TIME_MS
) -> StoveHistory:
    table = load_columns(stove, ["phase", *SIGNALS], first_ms, last_ms)
    table[:, 0] /= 1000
    return StoveHistory.from_table(table)


def load_history(battery: Battery, first_ms: int = 0, last_ms: int = END_OF_TIME_MS) -> History:
    return {
        name: load_stove_history(stove, first_ms, last_ms)
        for name, stove in battery.stoves_by_name.items()
    }


def load_columns(stove: Stove, columns: Sequence[str], first_ms: int, last_ms: int) -> np.ndarray:
    """A row for each reading: its time in ms, then `columns`, with NaN where one is missing."""
    if unknown := set(columns) - {"phase", "bad", *SIGNALS}:
        raise ValueError(f"Not columns of a reading: {unknown}")
    rows = _select(", ".join(["time_ms", *columns]), [stove.pk], first_ms, last_ms)
    flat = (np.nan if value is None else value for row in rows for value in row)
    return np.fromiter(flat, np.float64).reshape(-1, 1 + len(columns))


def _select(
    columns: str, stove_ids: list[int], first_ms: int, last_ms: int
) -> Iterator[tuple[Any, ...]]:
    with prepared_cursor() as cursor:
        cursor.execute(
            f"""SELECT {columns} FROM plant_reading
                WHERE stove_id IN ({", ".join(["%s"] * len(stove_ids))})
                AND time_ms BETWEEN %s AND %s ORDER BY time_ms, stove_id""",
            [*stove_ids, first_ms, last_ms],
        )
        while rows := cursor.fetchmany(10_000):
            yield from rows


def _reading(stove: str, phase: int, bad: int, *values: Any) -> Reading:
    reading = Reading(stove, PHASES_BY_CODE.get(phase), *values)
    if bad:
        reading.bad = tuple(
            name
            for name, bit in SIGNAL_BITS.items()
            if bad & bit and getattr(reading, name) is None
        )
    return reading
