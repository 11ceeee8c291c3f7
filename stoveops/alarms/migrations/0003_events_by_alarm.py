from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("alarms", "0002_tuning")]

    operations = [
        migrations.AddIndex(
            model_name="alarmevent",
            index=models.Index(
                fields=["alarm", "time_ms", "id", "change", "announced"], name="events_by_alarm"
            ),
        ),
    ]
