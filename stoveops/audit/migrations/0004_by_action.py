from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("audit", "0003_append_only")]

    operations = [
        migrations.AddIndex(
            "auditentry", models.Index(fields=["battery", "action", "time"], name="audit_by_action")
        ),
    ]
