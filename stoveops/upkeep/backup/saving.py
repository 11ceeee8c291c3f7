"""Take a backup of a site, running or not."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import msgspec
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from stoveops.audit.log import COMMAND_LINE, record
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.upkeep.backup import archive, rows, schema
from stoveops.upkeep.backup.archive import Manifest, Table
from stoveops.upkeep.models import Backup
from stoveops.upkeep.presence import version

# They would log in whoever holds the file, and bring back logins that have since ended.
SESSIONS = "django_session"


def back_up(path: Path, on_table: Callable[[str], object] = str) -> Manifest:
    """Works on a database that an upgrade has not yet migrated, which is when it matters most."""
    with archive.writing(path) as file, schema.snapshot():
        migrations = schema.Migrations()
        _require_known(migrations)
        manifest = Manifest(
            archive.FORMAT, version(), timezone.now(), sorted(migrations.applied), {}
        )
        for name, model in migrations.tables_after(migrations.applied).items():
            on_table(name)
            count = archive.write_batches(file, name, [] if name == SESSIONS else rows.read(model))
            manifest.tables[name] = Table([*rows.fields_of(model)], count, schema.last_id(model))
        _add_home(file, path)
        file.writestr(archive.MANIFEST, msgspec.json.encode(manifest))
    if migrations.applied == migrations.known:
        with transaction.atomic():
            Backup.objects.create(taken_at=manifest.taken_at, size=path.stat().st_size)
            summary = say("Backed the site up to {file}.", file=str(path))
            record(COMMAND_LINE, "backup", summary, rows=manifest.rows)
    return manifest


def _require_known(migrations: schema.Migrations) -> None:
    if not migrations.applied:
        raise InputError("The database holds no site. Is DATABASE_URL the one that you meant?")
    if unknown := migrations.applied - migrations.known:
        raise InputError(
            f"The database belongs to a newer StoveOps: it has had {'.'.join(min(unknown))}. "
            "Back it up with that version."
        )


def _add_home(file: ZipFile, backup: Path) -> None:
    home = settings.STOVEOPS_HOME
    for folder in archive.HOME_FOLDERS:
        for path in sorted((home / folder).rglob("*")):
            with suppress(FileNotFoundError):  # an upload goes once it is imported
                own = path.name.startswith(f".{backup.name}.")
                if path.is_file() and not own and not archive.is_backup(path):
                    file.write(path, archive.HOME + path.relative_to(home).as_posix())
