from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("control", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="controlloop",
            name="lag_ms",
            field=models.IntegerField(
                default=0, help_text="From queueing the last tick to its commit."
            ),
        ),
        migrations.AddField(
            model_name="controlloop",
            name="shed_ticks",
            field=models.BigIntegerField(
                default=0, help_text="Samples passed over because ticks ran late."
            ),
        ),
        migrations.AddField(
            model_name="controlloop",
            name="shed_at",
            field=models.DateTimeField(help_text="When that last happened.", null=True),
        ),
        migrations.AddField(
            model_name="controlloop",
            name="asked",
            field=models.JSONField(default=dict, help_text="Supervisors' Wishes."),
        ),
        migrations.AddField(
            model_name="controlloop",
            name="plan",
            field=models.BinaryField(default=b"", help_text="The last tick's Plan."),
        ),
        migrations.AddField(
            model_name="stovecontrol",
            name="before_trial",
            field=models.CharField(
                blank=True,
                help_text="While a trial sets `main`: the one to return to.",
                max_length=20,
            ),
        ),
    ]
