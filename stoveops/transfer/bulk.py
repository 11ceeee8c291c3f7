"""Writing many readings at once, by each database's fastest way."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
import polars as pl
from django.db import connection, transaction
from django.utils import timezone

from stoveops.historian.merge import Merged, merge
from stoveops.historian.rows import Rows, Times
from stoveops.plant.models import Battery, Stove
from stoveops.plant.readings import load_columns
from stoveops.plant.timeline import lock_timeline, recut
from stoveops.process.history import History
from stoveops.process.signals import SIGNALS

# A transaction of this many rows holds live samples up for some 20 ms.
CHUNK_ROWS = 7_200
# One statement for many rows crosses from Python into SQLite once, and frees the GIL as it runs.
ROWS_PER_STATEMENT = 400
PAUSE_SECONDS = 0.03


def chunks(rows: Rows) -> list[Rows]:
    return [rows[start : start + CHUNK_ROWS] for start in range(0, len(rows), CHUNK_ROWS)]


@contextmanager
def short_transaction(battery: Battery) -> Iterator[None]:
    """Hold the battery's timeline for one chunk, then let live samples have their turn."""
    with transaction.atomic():
        lock_timeline(battery)
        yield
    give_way()


def give_way() -> None:
    # SQLite has no queue of writers. One that waits tries again after up to 25 ms, at first.
    live = Battery.objects.filter(fresh_until__gt=timezone.now())
    if connection.vendor == "sqlite" and live.exists():
        time.sleep(PAUSE_SECONDS)


def load_rows(stove: Stove, first_ms: int, last_ms: int) -> Rows:
    return Rows.from_table(load_columns(stove, ["phase", *SIGNALS, "bad"], first_ms, last_ms))


def write_merged(stove: Stove, merged: Merged) -> None:
    """Call with the timeline locked since the stored rows were loaded."""
    delete_rows(stove, merged.rows.time[merged.changed])
    insert_rows(stove, merged.rows[merged.new | merged.changed])


def store_history(battery: Battery, history: History) -> None:
    """Add a history to what is stored, and cut its cycles. This cannot be undone."""
    for name, columns in history.items():
        stove = battery.stoves_by_name[name]
        for rows in chunks(Rows.from_history(columns)):
            first_ms, last_ms = int(rows.time[0]), int(rows.time[-1])
            with short_transaction(battery):
                stored = load_rows(stove, first_ms, last_ms)
                write_merged(stove, merge(rows, stored, np.zeros_like(rows.time)))
            recut(stove, first_ms, last_ms)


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
    frame = pl.DataFrame(columns, nan_to_null=True).with_columns(stove_id=stove_id)
    statement = f"COPY plant_reading ({', '.join(frame.columns)}) FROM STDIN (FORMAT csv)"
    with connection.cursor() as cursor, connection.wrap_database_errors:  # noqa: SIM117
        with cursor.copy(statement) as copy:
            copy.write(frame.write_csv(include_header=False))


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
