from typing import Any

from django.db import migrations
from django.db.models import Value
from django.db.models.functions import Replace

from stoveops.control.phrase_field import PhraseField


def keep_the_reason(apps: Any, schema_editor: Any) -> None:
    """What is left of each note is one sentence, which the catalogue can translate whole."""
    controls = apps.get_model("control", "StoveControl").objects
    controls.update(note=Replace("note", Value("Left auto. "), Value("")))


class Migration(migrations.Migration):
    dependencies = [("control", "0002_lag_demand_and_trials")]

    operations = [
        migrations.RunPython(keep_the_reason, migrations.RunPython.noop),
        migrations.RenameField("stovecontrol", "note", "shed_reason"),
        migrations.AlterField(
            "stovecontrol",
            "shed_reason",
            PhraseField(blank=True, help_text="Why the program itself ended auto."),
        ),
    ]
