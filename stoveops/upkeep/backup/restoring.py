"""Put a backup in place of whatever the database holds, all or nothing."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import DatabaseError, DataError, IntegrityError, InternalError, connection
from redis import RedisError

from stoveops.access.roles import create_roles
from stoveops.audit.log import COMMAND_LINE, record
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.upkeep import presence
from stoveops.upkeep.backup import archive, rows, schema
from stoveops.upkeep.backup.archive import Manifest
from stoveops.upkeep.backup.disarming import disarm
from stoveops.upkeep.models import Backup

# Everything else that people or plants store hangs on one of these.
SIGNS_OF_USE = ("plant_battery", "auth_user")


def restore(
    path: Path, *, replace: bool = False, on_table: Callable[[str], object] = str
) -> Manifest:
    """Rebuild the tables as they were when it was taken, fill them, then migrate them to now."""
    with (
        archive.reading(path) as (file, manifest),
        tempfile.TemporaryDirectory(dir=settings.STOVEOPS_HOME, prefix="restoring-") as unpacked,
    ):
        migrations = _read_migrations()
        if not migrations.known.issuperset(manifest.migrations):
            raise archive.too_new(path, manifest.version)
        _require_stopped()
        file.extractall(unpacked, [n for n in file.namelist() if n.startswith(archive.HOME)])
        with schema.rebuilding():
            replaced = clear(migrations, replace)
            load(file, manifest, migrations, on_table)
            _bring_up_to_date(migrations)
            _note(path, manifest, replaced)
            disarm()
        _move_in(Path(unpacked) / archive.HOME)
    return manifest


def _read_migrations() -> schema.Migrations:
    try:
        return schema.Migrations()
    except DatabaseError as error:
        if connection.vendor != "sqlite":
            raise
        raise InputError(
            f"{connection.settings_dict['NAME']} cannot be read: {error}. Move it aside, with its "
            "-wal and -shm files, and restore again."
        ) from None


def _require_stopped() -> None:
    """A running process would go on with the models, and the orders, of the site that is gone."""
    with suppress(RedisError):  # it may not have been set up yet on a new host
        if running := presence.running():
            named = "; ".join(f"{one.role} on {one.host}, process {one.pid}" for one in running)
            raise InputError(
                f"Stop the site first. Seen in the last {presence.GONE_AFTER_SECONDS} s: {named}."
            )


def clear(migrations: schema.Migrations, replace: bool) -> bool:
    """Drop the site's tables, and no others. True if they were in use."""
    tables = set(connection.introspection.table_names())
    in_use = any(schema.has_rows(table) for table in SIGNS_OF_USE if table in tables)
    unknown = migrations.applied - migrations.known
    if "plant_battery" not in tables and (in_use or unknown):
        raise InputError("This database belongs to another program. Give StoveOps its own.")
    if in_use and not replace:
        raise InputError(
            "This site has data, which a restore would delete. Back it up, then add --replace."
        )
    ours = {"django_migrations", *migrations.tables_after(migrations.applied - unknown)}
    # When an upgrade is rolled back, the newer version's tables are known only by their apps.
    ours |= {table for table in tables for app, _ in unknown if table.startswith(f"{app}_")}
    try:
        schema.drop(ours & tables)
    except InternalError as error:
        raise InputError(f"Something of your own depends on the site's tables: {error}") from None
    return in_use


def load(
    file: ZipFile,
    manifest: Manifest,
    migrations: schema.Migrations,
    on_table: Callable[[str], object] = str,
) -> None:
    """Make an empty database just what it was when the backup was taken."""
    schema.migrate(manifest.migrations)
    models = migrations.tables_after(manifest.migrations)
    for name, table in manifest.tables.items():
        on_table(name)
        if schema.has_rows(name):  # a migration has put some in, and the backup has those too
            schema.empty(name)
        try:
            rows.write(models[name], table.columns, archive.read_batches(file, name))
        except (DataError, IntegrityError) as error:
            raise _refused(error) from None
        schema.set_last_id(models[name], table.last_id)
        schema.analyse(name)
    try:
        connection.check_constraints()
    except IntegrityError as error:
        raise _refused(error) from None


def _refused(error: Exception) -> InputError:
    return InputError(f"The database refuses a row of the backup, so nothing has changed: {error}")


def _bring_up_to_date(migrations: schema.Migrations) -> None:
    ContentType.objects.clear_cache()
    schema.migrate(migrations.known)
    call_command("migrate", interactive=False, verbosity=0)  # for new models' permissions
    create_roles()


def _note(path: Path, manifest: Manifest, replaced: bool) -> None:
    Backup.objects.create(taken_at=manifest.taken_at, size=path.stat().st_size)
    taken = f"{manifest.taken_at:%Y-%m-%d %H:%M} UTC"
    summary = [say("Restored the backup {file}, taken at {time}.", file=str(path), time=taken)]
    if replaced:
        summary.append(say("It replaced the site that was here, and that site's audit log."))
    record(COMMAND_LINE, "restore", summary, rows=manifest.rows, version=manifest.version)


def _move_in(unpacked: Path) -> None:
    for folder in archive.HOME_FOLDERS:
        if (unpacked / folder).is_dir():
            home = settings.STOVEOPS_HOME / folder
            shutil.copytree(unpacked / folder, home, copy_function=shutil.move, dirs_exist_ok=True)
