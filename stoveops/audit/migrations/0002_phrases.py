from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="auditentry",
            name="phrases",
            field=models.JSONField(help_text="The summary as sentences to translate.", null=True),
        ),
        migrations.AlterField(
            model_name="auditentry",
            name="summary",
            field=models.TextField(help_text="In English."),
        ),
    ]
