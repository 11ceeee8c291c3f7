"""The audit log as CSV."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from dashboard.audit.forms import AuditFilter
from stoveops.audit.models import AuditEntry
from stoveops.audit.search import containing

EXPORT_BATCH = 5_000
EXPORTED = ("id", "time", "user", "action", "battery", "stove", "summary")


def export_entries(form: AuditFilter) -> Iterator[bytes]:
    """Oldest first, with the summaries in English and the times in the plant's zone."""
    import polars as pl

    from stoveops.historian.writers import write_csv

    zone = str(form.zone_of(form.cleaned_data["battery"]))
    schema: dict[str, Any] = dict.fromkeys([*EXPORTED, "detail"], pl.String)
    schema |= {"id": pl.Int64, "time": pl.Datetime("us", "UTC")}
    local = pl.col("time").dt.convert_time_zone(zone).dt.to_string("%Y-%m-%dT%H:%M:%S%.3f%:z")
    batches = _batches(containing(form.entries(), form.cleaned_data["words"]))
    return write_csv(pl.DataFrame(it, schema, orient="row").with_columns(local) for it in batches)


def _batches(entries: QuerySet[AuditEntry]) -> Iterator[list[Any]]:
    """A query each, so that a slow download holds no cursor or snapshot open."""
    rows = entries.order_by("pk").values_list(*EXPORTED, Cast("detail", TextField()))
    yield (batch := list(rows[:EXPORT_BATCH]))
    while len(batch) == EXPORT_BATCH:
        yield (batch := list(rows.filter(pk__gt=batch[-1][0])[:EXPORT_BATCH]))
