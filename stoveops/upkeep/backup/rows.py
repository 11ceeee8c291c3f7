"""A table's rows out of either database and into either, in batches and in a form common to both.

JSON travels as its text, which keeps JSON's null apart from SQL's.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from django.db import connection, models
from django.db.models.functions import Cast

from stoveops.upkeep.backup.archive import Columns

Model = type[models.Model]

BATCH_ROWS = 5_000
BULKY_BATCH_ROWS = 50  # a row with JSON or bytes may hold a whole model

_BULKY = (models.JSONField, models.BinaryField)
_AS_THEY_ARE = (models.IntegerField, models.FloatField, models.BooleanField, models.BinaryField)
_TEXT = (models.CharField, models.TextField)


def fields_of(model: Model) -> dict[str, Any]:
    """By column. The database fills in a generated one by itself."""
    stored = model._meta.local_concrete_fields
    return {str(field.column): field for field in stored if not field.generated}


def read(model: Model) -> Iterator[Columns]:
    fields = fields_of(model).values()
    wanted = map(_as_stored, fields)
    size = BULKY_BATCH_ROWS if any(isinstance(field, _BULKY) for field in fields) else BATCH_ROWS
    rows = model._base_manager.order_by().values_list(*wanted).iterator(size)
    while batch := list(islice(rows, size)):
        yield list(zip(*batch, strict=True))


def write(model: Model, columns: Sequence[str], batches: Iterable[Columns]) -> None:
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    fields = [fields_of(model)[column] for column in columns]
    adapters = [_adapter(field) for field in fields]
    insert = _copy if connection.vendor == "postgresql" else _insert
    for batch in batches:
        adapted = (adapt(values) for adapt, values in zip(adapters, batch, strict=True))
        with connection.wrap_database_errors:
            insert(target, fields, zip(*adapted, strict=True))


def _as_stored(field: Any) -> Any:
    """A field of our own, or JSON, would turn its column into objects."""
    if isinstance(field, models.JSONField):
        return Cast(field.attname, models.TextField())
    if hasattr(field, "from_db_value"):
        return Cast(field.attname, getattr(models, field.get_internal_type())())
    return field.attname


def _adapter(field: Any) -> Callable[[Sequence[Any]], Iterable[Any]]:
    while field.is_relation:
        field = field.target_field
    if isinstance(field, _AS_THEY_ARE):
        return iter
    if not isinstance(field, (*_TEXT, models.JSONField)):
        return lambda values: (
            field.get_db_prep_save(field.to_python(value), connection) for value in values
        )
    if connection.vendor == "sqlite":
        return iter
    mend = _json_without_nul if isinstance(field, models.JSONField) else _without_nul
    return lambda values: (value and mend(value) for value in values)


def _without_nul(text: str) -> str:
    """SQLite stores that character and PostgreSQL cannot. One must not keep a site from moving."""
    return text.replace("\0", "\ufffd")


def _json_without_nul(text: str) -> str:
    # Split at escaped backslashes, after which `u0000` is ordinary text.
    return r"\\".join(part.replace(r"\u0000", r"\ufffd") for part in text.split(r"\\"))


def _insert(target: str, fields: list[Any], rows: Iterable[Sequence[Any]]) -> None:
    marks = ",".join("?" * len(fields))
    connection.connection.executemany(f"INSERT INTO {target} VALUES ({marks})", rows)


def _copy(target: str, fields: list[Any], rows: Iterable[Sequence[Any]]) -> None:
    # Binary is several times faster for the tables that are long, which hold only plain values.
    plain = (*_AS_THEY_ARE, *_TEXT, models.ForeignKey)
    binary = all(isinstance(field, plain) for field in fields)
    statement = f"COPY {target} FROM STDIN (FORMAT {'binary' if binary else 'text'})"
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        if binary:
            copy.set_types([field.db_type(connection).partition("(")[0] for field in fields])
        for row in rows:
            copy.write_row(row)
