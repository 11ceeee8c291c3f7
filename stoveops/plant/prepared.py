"""Statements that run for every sample, written out once and planned once.

Building such a query in the ORM costs five times as much as running it.
"""

from datetime import datetime
from functools import cache
from typing import Any

from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.db.models import Model


def prepared_cursor() -> CursorWrapper:
    """On PostgreSQL it binds on the server, which lets the driver prepare what it runs often."""
    if connection.vendor != "postgresql":
        return connection.cursor()
    from django.db.backends.postgresql.base import ServerBindingCursor

    connection.close_if_health_check_failed()
    connection.ensure_connection()
    wrap = connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
    with connection.wrap_database_errors:
        cursor: Any = ServerBindingCursor(connection.connection)  # type: ignore[call-arg]
        return wrap(cursor)


def execute(sql: str, *parameters: Any) -> int:
    """Gives the number of rows changed."""
    stored = connection.ops.adapt_datetimefield_value
    with prepared_cursor() as cursor:
        cursor.execute(sql, [stored(it) if isinstance(it, datetime) else it for it in parameters])
        return cursor.rowcount


def fetch(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    with prepared_cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall()


def flush_at_commit() -> None:
    """Make this transaction wait for the disk, even in a control worker, whose others do not."""
    if connection.vendor == "postgresql":
        execute("SET LOCAL synchronous_commit = on")


def locking(alias: str) -> str:
    """The end of a SELECT that holds off other writers. SQLite's transactions already do."""
    return f" FOR NO KEY UPDATE OF {alias}" if connection.vendor == "postgresql" else ""


class Select:
    """Whole rows of some models, named by their aliases in `source`, which starts at FROM."""

    def __init__(self, source: str, **models: type[Model]) -> None:
        self._models = models
        columns = (
            f'{alias}."{field.column}"'
            for alias, model in models.items()
            for field in model._meta.concrete_fields
        )
        self._sql = f"SELECT {', '.join(columns)} {source}"

    def rows(self, *parameters: Any, lock: str = "") -> list[list[Any]]:
        """An instance of each model for each row, or None where an outer join found nothing."""
        found = fetch(self._sql + (lock and locking(lock)), *parameters)
        return [self._instances(row) for row in found]

    def _instances(self, row: tuple[Any, ...]) -> list[Model | None]:
        instances: list[Model | None] = []
        start = 0
        for model in self._models.values():
            names = _names(model)
            values = list(row[start : start + len(names)])
            start += len(names)
            if values[0] is None:
                instances.append(None)
                continue
            for index, convert, column in _converters(model, connection.vendor):
                values[index] = convert(values[index], column, connection)
            instances.append(model.from_db(connection.alias, names, values))
        return instances


@cache
def _names(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


@cache
def _converters(model: type[Model], vendor: str) -> list[tuple[int, Any, Any]]:
    """The ORM's own: they parse JSON, and give SQLite's times and truth values their types."""
    return [
        (index, convert, column)
        for index, field in enumerate(model._meta.concrete_fields)
        for column in [field.cached_col]
        for convert in connection.ops.get_db_converters(column)
        + column.get_db_converters(connection)
    ]
