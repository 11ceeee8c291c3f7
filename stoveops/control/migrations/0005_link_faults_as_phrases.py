from django.db import migrations

from stoveops.control.phrase_field import PhraseField


class Migration(migrations.Migration):
    dependencies = [("control", "0004_plant_times")]

    operations = [
        migrations.AlterField(
            "command", "note", PhraseField(blank=True, help_text="Why it ended as it did.")
        ),
        migrations.AlterField("linkstatus", "problem", PhraseField(blank=True)),
    ]
