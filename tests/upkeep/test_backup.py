"""A restore runs every migration, so each test that makes one checks all that it can."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import StringIO

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import DatabaseError, connection, connections, transaction

from stoveops.audit import search
from stoveops.audit.log import record
from stoveops.audit.models import AuditEntry
from stoveops.control.chores import do_chores
from stoveops.control.models import Command, LinkStatus, StoveControl
from stoveops.plant.ingest import store_samples
from stoveops.plant.models import Battery, Reading
from stoveops.process.errors import InputError
from stoveops.process.samples import from_ms
from stoveops.upkeep.backup import archive
from stoveops.upkeep.backup.saving import back_up
from stoveops.upkeep.models import Backup, Retention
from tests.support import programs
from tests.support.installation import Installation
from tests.support.plant import sample
from tests.upkeep import released

pytestmark = pytest.mark.django_db(transaction=True)

AWKWARD = "热风炉 \\u0000 'quoted'\t\\N\n🔥"
CHANGED_BY_A_RESTORE = {"audit_auditentry", "upkeep_backup", "upkeep_retention"}
CHANGED_BY_A_RESTORE |= {"plant_battery", "collector_linkstate"}
RESTORE_THEN_BACK_UP = """
from django.core.management import call_command
call_command("restore", {!r})
call_command("backup", {!r})
"""


def test_a_site_goes_to_the_other_database_and_back_into_a_file_unchanged(
    battery, settings, tmp_path, postgres_port, monkeypatch
):
    settings.STOVEOPS_HOME = tmp_path
    record("tests", "note", "Of the site that is replaced")
    call_command("restore", released.FILE, replace=True, stdout=StringIO())
    check_that_it_is_disarmed()
    check_its_audit_log(monkeypatch)

    first, second = tmp_path / "first.backup", tmp_path / "second.backup"
    fill_newer_tables(tmp_path)
    manifest = back_up_while_readings_arrive(first)
    models = apps.get_models(include_auto_created=True)
    assert set(manifest.tables) == {model._meta.db_table for model in models}
    assert first.stat().st_mode & 0o077 == 0
    assert Backup.objects.latest("pk").size == first.stat().st_size

    on_sqlite = connection.vendor == "sqlite"
    url = programs.new_database(postgres_port) if on_sqlite else ""
    other = Installation(tmp_path / "other", DATABASE_URL=url, STOVEOPS_SECRET_KEY="s" * 50)
    other.home.mkdir()
    other.run("shell", "-v0", "-c", RESTORE_THEN_BACK_UP.format(str(first), str(second)))
    assert (other.home / "uploads" / "export.csv").read_text() == AWKWARD
    with archive.reading(second) as (_, copied):
        for name, table in manifest.tables.items():
            before, after = contents(first, name), contents(second, name)
            assert before == after or name in CHANGED_BY_A_RESTORE, name
            assert len(before) <= len(after), name
            assert (table.last_id or 0) <= (copied.tables[name].last_id or 0), name
    assert set(contents(first, "audit_auditentry")) < set(contents(second, "audit_auditentry"))
    assert [row["in_force"] for row in released.rows_in(second, "upkeep_retention")] == [False]


def check_that_it_is_disarmed():
    modes = [row["mode"] for row in released.rows_in(released.FILE, "control_stovecontrol")]
    assert "auto" in modes
    assert [(it.slug, it.fresh_seconds) for it in Battery.objects.all()] == [("demo", 0)]
    assert set(StoveControl.objects.values_list("mode", "decision")) == {("advisory", None)}
    assert not LinkStatus.objects.get().writes_enabled
    assert set(Command.objects.values_list("status", flat=True)) == {
        *("confirmed", "refused", "unknown")
    }


def check_its_audit_log(monkeypatch):
    monkeypatch.setattr(search, "RECENT", 0)  # so that the text index is used
    found = {
        words: [entry.action for entry in search.newest(AuditEntry.objects.all(), [words], 5)[0]]
        for words in ("Of the site that is", "Restored the backup", "link dropped")
    }
    assert list(found.values()) == [[], ["restore"], ["mode"]]
    with pytest.raises(DatabaseError), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("DELETE FROM audit_auditentry")


def fill_newer_tables(home):
    battery = Battery.objects.get()
    do_chores(battery.pk)
    Retention.objects.create(battery=battery, kind="advice", days=36_500)
    record(AWKWARD, "note", AWKWARD, text=AWKWARD, nothing=None, tiny=5e-324)
    (home / "uploads").mkdir()
    (home / "uploads" / "export.csv").write_text(AWKWARD)


def back_up_while_readings_arrive(path):
    """Another thread stores a sample before each table is read. None may wait, and none shows."""
    battery, count = Battery.objects.get(), Reading.objects.count()

    def store():
        battery.refresh_from_db()
        store_samples(battery, [sample(from_ms(battery.latest_ms) + timedelta(seconds=0.1))])

    with ThreadPoolExecutor(1) as plant:
        manifest = back_up(path, lambda table: plant.submit(store).result(timeout=20))
        plant.submit(connections.close_all).result()
    assert manifest.tables["plant_reading"].rows == count
    assert Reading.objects.count() == count + len(manifest.tables)
    return manifest


def contents(path, table):
    """Each database writes JSON its own way, so that is compared by value."""
    model = next(it for it in apps.get_models(True) if it._meta.db_table == table)
    as_json = {f.column for f in model._meta.fields if f.get_internal_type() == "JSONField"}
    rows = released.rows_in(path, table)
    for row in rows:
        for column in as_json:
            row[column] = row[column] and json.dumps(_decode(row[column]), sort_keys=True)
    return sorted(map(repr, rows))


def _decode(text):
    def number(digits):
        return float(digits) + 0.0  # PostgreSQL's JSON has no -0

    return json.loads(text, parse_int=number, parse_float=number)


def test_a_backup_that_fails_leaves_no_file_and_spares_the_last_one(battery, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, os.strerror(28))

    path = tmp_path / "site.backup"
    path.write_bytes(released.FILE.read_bytes())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="could not be written: No space left"):
        call_command("backup", path, replace=True)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == released.FILE.read_bytes()
    assert not Backup.objects.exists()
