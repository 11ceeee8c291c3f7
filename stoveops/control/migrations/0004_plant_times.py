from typing import Any

from django.db import migrations, models

HELP = "When it was made, on the plant's clock."
CREATED_MS = {
    "postgresql": "ROUND(EXTRACT(EPOCH FROM created_at) * 1000)",
    # 2440587.5 is the Julian day on which 1970 began.
    "sqlite": "CAST(ROUND((julianday(created_at) - 2440587.5) * 86400000) AS INTEGER)",
}


def take_the_walls_clock(apps: Any, schema_editor: Any) -> None:
    """On a real plant the two clocks agree to within a sample."""
    created_ms = CREATED_MS[schema_editor.connection.vendor]
    for table in ("control_recommendation", "control_decision"):
        schema_editor.execute(f"UPDATE {table} SET time_ms = {created_ms}")


class Migration(migrations.Migration):
    dependencies = [("control", "0003_notes_as_phrases")]

    operations = [
        migrations.AddField(
            "recommendation", "time_ms", models.BigIntegerField(default=0, help_text=HELP)
        ),
        migrations.AddField(
            "decision", "time_ms", models.BigIntegerField(default=0, help_text=HELP)
        ),
        migrations.RunPython(take_the_walls_clock, migrations.RunPython.noop),
        migrations.AddIndex(
            "recommendation",
            models.Index(fields=["stove", "time_ms"], name="recommendations_by_time"),
        ),
        migrations.AddIndex(
            "decision", models.Index(fields=["stove", "time_ms"], name="decisions_by_time")
        ),
    ]
