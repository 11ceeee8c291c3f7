from typing import Any

from django.db import migrations, models

OPENING = "Left auto. "


def to_phrases(apps: Any, schema_editor: Any) -> None:
    """Each stored sentence becomes its own template, so those in the catalogue are translated."""
    controls = apps.get_model("control", "StoveControl").objects
    for pk, note in controls.exclude(note="").values_list("pk", "note"):
        template = note.removeprefix(OPENING).replace("{", "{{").replace("}", "}}")
        controls.filter(pk=pk).update(shed_phrase={"template": template, "values": {}})


def to_notes(apps: Any, schema_editor: Any) -> None:
    controls = apps.get_model("control", "StoveControl").objects
    for pk, phrase in controls.filter(shed_phrase__isnull=False).values_list("pk", "shed_phrase"):
        note = OPENING + phrase["template"].format_map(phrase["values"])
        controls.filter(pk=pk).update(note=note)


class Migration(migrations.Migration):
    dependencies = [("control", "0002_lag_demand_and_trials")]

    operations = [
        migrations.AddField(
            model_name="stovecontrol",
            name="shed_phrase",
            field=models.JSONField(help_text="Why the program itself ended auto.", null=True),
        ),
        migrations.RunPython(to_phrases, to_notes),
        migrations.RemoveField(model_name="stovecontrol", name="note"),
    ]
