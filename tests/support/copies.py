"""Give a site a long past in seconds, by copying rows to earlier times inside the database."""

from django.db import connection, models

from stoveops.process.periods import DAY_MS

FIRST_ID = 10**8

_EARLIER = {
    "sqlite": "datetime({column}, '-{seconds} seconds')",
    "postgresql": "{column} - INTERVAL '{seconds} seconds'",
}


def leave_room_for_copies(tables):
    """Call before making the rows. Pages take a lower id for an older row."""
    with connection.cursor() as cursor:
        for table in (model._meta.db_table for model in tables if model._meta.auto_field):
            if connection.vendor == "postgresql":
                cursor.execute(
                    "SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, FIRST_ID]
                )
            else:
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, FIRST_ID])


def copy_back(querysets, times, every_ms=DAY_MS):
    """Each copy is earlier than the last. A key from one row to another stays within its copy."""
    strides = {
        rows.model: rows.model.objects.latest("pk").pk - FIRST_ID
        for rows in querysets
        if rows.model._meta.auto_field and rows.exists()
    }
    with connection.cursor() as cursor:
        for rows in querysets:
            table, fields = rows.model._meta.db_table, rows.model._meta.concrete_fields
            source, values = rows.order_by("pk").query.sql_with_params()
            cursor.execute(f"CREATE TEMPORARY TABLE original AS {source}", values)
            columns = ", ".join(f'"{field.column}"' for field in fields)
            for back in range(times, 0, -1):
                moved = ", ".join(_moved(it, back, every_ms, strides) for it in fields)
                cursor.execute(f"INSERT INTO {table} ({columns}) SELECT {moved} FROM original")
            cursor.execute("DROP TABLE original")


def _moved(field, back, every_ms, strides):
    column = f'"{field.column}"'
    if stride := strides.get(field.model if field.primary_key else field.related_model):
        return f"{column} - {back * stride}"
    if field.name.endswith("_ms") and field.name != "step_ms":
        return f"{column} - {back * every_ms}"
    if isinstance(field, models.DateTimeField):
        return _EARLIER[connection.vendor].format(column=column, seconds=back * every_ms // 1000)
    if field.unique and isinstance(field, models.CharField):
        return f"substr('{back}-' || {column}, 1, {field.max_length})"
    return column
