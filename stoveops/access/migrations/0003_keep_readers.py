from typing import Any

from django.db import migrations


def keep_readers(apps: Any, schema_editor: Any) -> None:
    """A login alone used to open every page. Those who relied on that become viewers."""
    readers = apps.get_model("auth", "User").objects.filter(is_superuser=False)
    readers = list(readers.exclude(groups__name__in=["operator", "supervisor", "engineer"]))
    if readers:
        viewers, _ = apps.get_model("auth", "Group").objects.get_or_create(name="viewer")
        viewers.user_set.add(*readers)


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0002_roles_by_battery"),
        ("auth", "0012_alter_user_first_name_max_length"),
    ]
    operations = [migrations.RunPython(keep_readers, migrations.RunPython.noop)]
