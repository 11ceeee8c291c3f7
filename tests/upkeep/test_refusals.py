from io import StringIO
from zipfile import ZipFile

import msgspec
import pytest
from django.core.management import call_command
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.upkeep import presence
from stoveops.upkeep.backup import archive, restoring, schema
from tests.upkeep import released

WHOLE = released.FILE.read_bytes()


def restore(path, **options):
    return call_command("restore", path, stdout=StringIO(), **options)


def rewritten(path, **changes):
    """The released backup, with these changes to its manifest."""
    with ZipFile(released.FILE) as old, archive.writing(path) as new:
        for name in set(old.namelist()) - {archive.MARK, archive.MANIFEST}:
            new.writestr(name, old.read(name))
        manifest = msgspec.json.decode(old.read(archive.MANIFEST))
        new.writestr(archive.MANIFEST, msgspec.json.encode(manifest | changes))
    return path


def test_a_whole_file_is_described_without_touching_the_database():
    assert "is whole: 1,581 rows" in restore(released.FILE, check=True)


@given(place=st.integers(0, len(WHOLE) - 1), cut=st.booleans())
def test_any_changed_byte_or_lost_end_is_noticed(tmp_path, place, cut):
    rest = b"" if cut else bytes([WHOLE[place] ^ 1]) + WHOLE[place + 1 :]
    (tmp_path / "file").write_bytes(WHOLE[:place] + rest)
    with pytest.raises(InputError, match=r"damaged or cut short|not a StoveOps backup"):
        restore(tmp_path / "file", replace=True)


def test_other_files_are_neither_restored_nor_overwritten(tmp_path):
    with ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("manifest.json", "{}")
    (tmp_path / "dump.sql").write_text("CREATE TABLE plant_battery;")
    (tmp_path / "old.backup").write_bytes(WHOLE)
    for name in ("other.zip", "dump.sql"):
        with pytest.raises(InputError, match="not a StoveOps backup"):
            restore(tmp_path / name)
        with pytest.raises(InputError, match="left alone"):
            call_command("backup", tmp_path / name, replace=True)
    with pytest.raises(InputError, match="Add --replace"):
        call_command("backup", tmp_path / "old.backup")
    with pytest.raises(InputError, match="no folder"):
        call_command("backup", tmp_path / "absent" / "site.backup")
    with pytest.raises(InputError, match="no file"):
        restore(tmp_path / "absent")


@pytest.mark.django_db(transaction=True)
def test_a_site_is_kept_from_whatever_should_not_replace_it(battery, tmp_path):
    with pytest.raises(InputError, match="add --replace"):
        restore(released.FILE)
    with presence.present("web"), pytest.raises(InputError, match=r"Stop the site first.*web"):
        restore(released.FILE, replace=True)
    for newer in ({"format": 2}, {"migrations": [["plant", "9999_later"]]}):
        with pytest.raises(InputError, match=r"newer StoveOps \(9.0\)"):
            restore(rewritten(tmp_path / "newer", version="9.0", **newer), replace=True)
    with pytest.raises(InputError, match="damaged"):
        restore(rewritten(tmp_path / "edited", tables=None), replace=True)
    assert Battery.objects.get() == battery


@pytest.mark.django_db(transaction=True)
def test_a_restore_that_is_interrupted_changes_nothing(battery, monkeypatch):
    def interrupt(*_):
        assert "plant_battery" not in connection.introspection.table_names()
        raise KeyboardInterrupt

    monkeypatch.setattr(restoring, "load", interrupt)
    with pytest.raises(KeyboardInterrupt):
        restore(released.FILE, replace=True)
    assert Battery.objects.get().stoves.count() == 3
    assert schema.Migrations().applied == schema.Migrations().known
