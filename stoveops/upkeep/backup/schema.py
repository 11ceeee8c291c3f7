"""The tables of a site at any point in its migrations, and what each database does its own way."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from stoveops.upkeep.backup.rows import Model

Step = tuple[str, str]  # an app, and one of its migrations

# Whatever limits a site sets for its ticks, this is one long transaction.
_NO_TIME_LIMITS = (
    "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"
)
_VIRTUAL_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage = 0"
_TRIGGER_FUNCTIONS = """
    SELECT DISTINCT tgfoid::regprocedure::text FROM pg_trigger
    WHERE NOT tgisinternal AND tgrelid = ANY(%s::regclass[])
"""


class Migrations:
    """Those that this version has, and those that the database has had."""

    def __init__(self) -> None:
        self._loader = MigrationLoader(connection)
        self.known: set[Step] = set(self._loader.graph.nodes)
        self.applied: set[Step] = set(self._loader.applied_migrations)

    def tables_after(self, steps: Collection[Step]) -> dict[str, Model]:
        """Models as they were then, so that old rows meet the columns that they were made for."""
        found = self._loader.project_state(sorted(steps)).apps.get_models(include_auto_created=True)
        return {m._meta.db_table: m for m in found if m._meta.managed and not m._meta.proxy}


def migrate(steps: Collection[Step]) -> None:
    """Apply those that the database has not had, inside the caller's transaction."""
    executor = MigrationExecutor(connection)
    missing = set(steps) - set(executor.loader.applied_migrations)
    in_order = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    plan = [(it, back) for it, back in in_order if (it.app_label, it.name) in missing]
    # PostgreSQL alters no table whose rows still wait for their constraints to be checked.
    _check_constraints("IMMEDIATE")
    executor.migrate([], plan)
    _check_constraints("DEFERRED")


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the same moment, and no writer waits for it."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            _run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            _run(_NO_TIME_LIMITS)
            yield
    else:
        _run("BEGIN DEFERRED")  # Django's own would take the write lock
        try:
            yield
        finally:
            connection.connection.rollback()


@contextmanager
def rebuilding() -> Iterator[None]:
    """One transaction, in which tables may be dropped, made and filled in any order."""
    # SQLite changes a schema only with its key checks off, which it cannot do in a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            _run(_NO_TIME_LIMITS)
        yield
    if connection.vendor == "sqlite":
        _run("PRAGMA wal_checkpoint(TRUNCATE)")  # or its log stays as large as the database


def drop(tables: Collection[str]) -> None:
    names = [connection.ops.quote_name(table) for table in tables]
    if connection.vendor == "sqlite":
        # A text index is a table of its own here. Left behind, it would find the old site's rows.
        apps = {table.partition("_")[0] for table in tables}
        indexes = [name for (name,) in _run(_VIRTUAL_TABLES) if name.partition("_")[0] in apps]
        for name in [*map(connection.ops.quote_name, indexes), *names]:
            _run(f"DROP TABLE IF EXISTS {name}")
    elif names:
        functions = _run(_TRIGGER_FUNCTIONS, [names])
        _run(f"DROP TABLE {', '.join(names)}")
        for (function,) in functions:
            _run(f"DROP FUNCTION {function}")


def has_rows(table: str) -> bool:
    return bool(_run(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1"))


def empty(table: str) -> None:
    _run(f"DELETE FROM {connection.ops.quote_name(table)}")


def analyse(table: str) -> None:
    """Otherwise PostgreSQL plans the first queries as if the table were empty."""
    if connection.vendor == "postgresql":
        _run(f"ANALYZE {connection.ops.quote_name(table)}")


def last_id(model: Model) -> int | None:
    table, key = model._meta.db_table, model._meta.auto_field
    if key is None:
        return None
    if connection.vendor == "sqlite":
        return _run("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [table])[0][0] or None
    last = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s)::regclass)"
    return _run(last, [table, key.column])[0][0]


def set_last_id(model: Model, last: int | None) -> None:
    table, key = model._meta.db_table, model._meta.auto_field
    if key is None or last is None:
        return
    if connection.vendor == "sqlite":
        _run("DELETE FROM sqlite_sequence WHERE name = %s", [table])
        _run("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
    else:
        _run("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, key.column, last])


def _check_constraints(when: str) -> None:
    if connection.vendor == "postgresql":
        _run(f"SET CONSTRAINTS ALL {when}")


def _run(statement: str, values: list[Any] | None = None) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall() if cursor.description else []
