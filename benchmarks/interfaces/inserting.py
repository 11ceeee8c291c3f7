from typing import Any

from django.db.models import Model

from stoveops.plant.prepared import prepared_cursor


def insert(model: type[Model], rows: list[dict[str, Any]]) -> None:
    """Rows by column, all in one order. `bulk_create` takes several times as long."""
    columns, places = ", ".join(f'"{it}"' for it in rows[0]), ", ".join(["%s"] * len(rows[0]))
    with prepared_cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({places})",
            [tuple(row.values()) for row in rows],
        )
