import os
import re
import sqlite3
import sys

import numpy as np
import pytest

from stoveops.audit.models import AuditEntry
from stoveops.plant.models import Cycle, Reading
from stoveops.plant.readings import load_history
from stoveops.plant.sites import save_site
from stoveops.process.errors import InputError
from stoveops.process.history import history_from_samples
from stoveops.transfer.models import ImportRun
from tests.historian.files import EXPECTED, EXPORTS, SHANGHAI_FILE, START
from tests.support.history import store_history
from tests.support.installation import Installation
from tests.support.plant import sample
from tests.support.programs import wait_until
from tests.transfer.plant import command, cycles, import_text, standard, stored


def test_every_sample_export_holds_the_same_readings(db):
    save_site(SHANGHAI_FILE, "tests")
    command(
        "import_history", EXPORTS / "wincc-tag-log.csv", "--map", EXPORTS / "map.toml", "--save-map"
    )
    assert stored() == EXPECTED
    for path in EXPORTS.glob("*.?sv"):
        report = command("import_history", path)
        assert "0 new, 0 merged into stored ones, 60 unchanged" in report
        assert "Conflicts" not in report
    assert stored() == EXPECTED


def test_phases_are_inferred_and_cycles_cut(battery, tmp_path):
    report = import_text(tmp_path, cycles(10))
    assert "Cycles: 11 found, 1 excluded" in report
    assert Cycle.objects.filter(finished=True, excluded="").count() == 10
    assert AuditEntry.objects.filter(action="import", summary__startswith="Imported").count() == 1


def test_a_dry_run_gives_the_same_report_and_stores_nothing(battery, tmp_path):
    text = "\n".join(line for line in cycles(10).splitlines() if " 15:1" not in line)
    tried = import_text(tmp_path, text, "--dry-run")
    assert not (Reading.objects.exists() or ImportRun.objects.exists())
    assert "Gaps: 1\n  2026-03-14 15:09:30 to 2026-03-14 15:20:00" in tried
    done = re.sub(r"New candidate cases.*\n", "", import_text(tmp_path, text))
    assert sorted(tried.splitlines()[:-1]) == sorted(done.splitlines()[:-1])


def test_a_file_that_is_refused_at_its_end_stores_nothing(battery, tmp_path):
    with pytest.raises(InputError, match="not closed"):
        import_text(tmp_path, standard(range(0, 300, 3), dome_temp=1200) + '"x')
    assert not Reading.objects.exists()
    assert "Failed" in command("undo_import")


def test_a_history_is_stored_in_bulk(battery):
    history = history_from_samples([sample(START.replace(tzinfo=battery.site.zone))])
    store_history(battery, history)
    store_history(battery, history)
    np.testing.assert_equal(load_history(battery)["S1"].signals, history["S1"].signals)
    assert Cycle.objects.count() == 1


def test_a_killed_import_can_be_undone_or_repeated(embedded, tmp_path):
    embedded.load_site(SHANGHAI_FILE)
    path = tmp_path / "export.csv"
    path.write_text(standard(range(0, 600_000, 3), phase="on_gas", dome_temp=1200))
    database = sqlite3.connect(embedded.home / "stoveops.sqlite3", isolation_level=None)

    def count():
        return database.execute("SELECT COUNT(*) FROM plant_reading").fetchone()[0]

    def kill_an_import():
        with embedded.start("import_history", path, "--battery", "test") as process:
            wait_until(count, "the first readings", seconds=180)
            process.kill()

    kill_an_import()
    embedded.run("undo_import", 1, "--battery", "test")
    assert count() == 0
    kill_an_import()
    embedded.run("import_history", path, "--battery", "test")
    assert count() == 200_000
    assert database.execute("SELECT COUNT(*) FROM plant_phasespan").fetchone() == (1,)
    database.close()


def test_the_command_lowers_its_priority_before_it_does_anything(tmp_path):
    script = (
        "import atexit, os, stoveops.cli\n"
        "atexit.register(lambda: print(os.nice(0)))\n"
        "stoveops.cli.main()"
    )
    site = Installation(tmp_path)
    site.program = [sys.executable, "-c", script]
    usual = os.nice(0)
    assert int(site.attempt("import_history").stdout) == max(usual, 10)
    assert int(site.attempt("serve").stdout) == usual
