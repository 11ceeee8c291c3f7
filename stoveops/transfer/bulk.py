"""Writing many readings at once, by each database's fastest way."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from django.db import connection

from stoveops.historian.merge import Merged
from stoveops.historian.rows import Rows, Times
from stoveops.plant import rolling
from stoveops.plant.models import Stove
from stoveops.plant.readings import load_columns
from stoveops.plant.staleness import mark_stale
from stoveops.process.buckets import Buckets
from stoveops.process.periods import HOUR_MS, hours_around
from stoveops.process.signals import SIGNALS

# A transaction of this many rows holds live samples up for some 20 ms.
CHUNK_ROWS = 7_200
# One statement for many rows crosses from Python into SQLite once, and frees the GIL as it runs.
ROWS_PER_STATEMENT = 400

# PostgreSQL's binary format, which spares both sides the turning of numbers into text and back.
_COPY_HEADER, _COPY_TRAILER = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"
_COPY_TYPES = {"stove_id": ">i8", "time_ms": ">i8", "phase": ">i2", "bad": ">i4"}


def chunks(rows: Rows) -> list[Rows]:
    """Cut between hours wherever an hour fits in one, since rollups are made an hour at a time."""
    edges = [0]
    while (full := edges[-1] + CHUNK_ROWS) < len(rows):
        hour = int(np.searchsorted(rows.time, rows.time[full] // HOUR_MS * HOUR_MS))
        edges.append(hour if hour > edges[-1] else full)
    return [rows[start:end] for start, end in pairwise([*edges, len(rows)]) if end > start]


def load_rows(stove: Stove, first_ms: int, last_ms: int) -> Rows:
    return Rows.from_table(load_columns(stove, ["phase", *SIGNALS, "bad"], first_ms, last_ms))


def write_merged(stove: Stove, merged: Merged) -> None:
    """Call with the timeline locked since the stored rows were loaded."""
    rows = merged.rows[merged.new | merged.changed]
    if not len(rows):
        return
    first_ms, last_ms = int(rows.time[0]), int(rows.time[-1])
    # Rolling up what is at hand saves reading it all back, which would nearly double the time.
    if rolling.is_blank(stove, hours := hours_around(first_ms, last_ms)):
        columns = rows.time, rows.phase, rows.values.T, stove.battery.site
        with rolling.filling_blank(stove, hours, lambda: Buckets.of_readings(*columns)):
            insert_rows(stove, rows)
        return
    mark_stale(stove, first_ms, last_ms)
    delete_rows(stove, merged.rows.time[merged.changed])
    insert_rows(stove, rows)


def delete_rows(stove: Stove, times: Times) -> None:
    with connection.cursor() as cursor:
        for start in range(0, len(times), CHUNK_ROWS):
            listed = ",".join(map(str, times[start : start + CHUNK_ROWS].tolist()))
            cursor.execute(
                f"DELETE FROM plant_reading WHERE stove_id = %s AND time_ms IN ({listed})",
                [stove.pk],
            )


def insert_rows(stove: Stove, rows: Rows) -> None:
    if not len(rows):
        return
    columns = {"time_ms": rows.time, "phase": rows.phase, "bad": rows.bad} | {
        name: values
        for name, values in zip(SIGNALS, rows.values.T, strict=True)
        if not np.isnan(values).all()
    }
    (_copy if connection.vendor == "postgresql" else _insert)(stove.pk, columns)


def _copy(stove_id: int, columns: dict[str, np.ndarray]) -> None:
    columns = {"stove_id": np.full_like(columns["time_ms"], stove_id), **columns}
    statement = f"COPY plant_reading ({', '.join(columns)}) FROM STDIN (FORMAT binary)"
    with connection.cursor() as cursor, connection.wrap_database_errors:  # noqa: SIM117
        with cursor.copy(statement) as copy:
            copy.write(_COPY_HEADER + _copy_tuples(columns) + _COPY_TRAILER)


def _copy_tuples(columns: dict[str, np.ndarray]) -> bytes:
    """Each is a count of fields, then a length and a value for each. NULL is -1 with no value."""
    fields = [("count", ">i2")]
    for name in columns:
        fields += [(f"{name} length", ">i4"), (name, _COPY_TYPES.get(name, ">f8"))]
    table = np.empty(len(columns["time_ms"]), fields)
    table["count"] = len(columns)
    sent = np.ones((len(table), table.itemsize // 2), bool)  # of each pair of bytes
    for name, values in columns.items():
        kind, offset = table.dtype.fields[name][:2]  # type: ignore[index]
        null = np.isnan(values)
        table[name], table[f"{name} length"] = values, np.where(null, -1, kind.itemsize)
        sent[null, offset // 2 : (offset + kind.itemsize) // 2] = False
    return table.view(np.uint16)[sent.ravel()].tobytes()


def _insert(stove_id: int, columns: dict[str, np.ndarray]) -> None:
    # SQLite stores NaN as NULL, and a whole float in an integer column as an integer.
    table = np.column_stack(list(columns.values())).astype(np.float64)
    with connection.wrap_database_errors:
        for start in range(0, len(table), ROWS_PER_STATEMENT):
            part = table[start : start + ROWS_PER_STATEMENT]
            statement = _insert_statement(stove_id, tuple(columns), len(part))
            connection.connection.execute(statement, part.ravel().tolist())


@lru_cache(maxsize=32)
def _insert_statement(stove_id: int, names: tuple[str, ...], rows: int) -> str:
    values = ",".join([f"({stove_id}{',?' * len(names)})"] * rows)
    return f"INSERT INTO plant_reading (stove_id, {', '.join(names)}) VALUES {values}"
