import csv
import io

import openpyxl
import polars as pl
import pytest
from django.utils import timezone

from stoveops.control.models import Decision, Recommendation
from stoveops.historian import writers
from stoveops.process.errors import InputError
from stoveops.transfer import exporting
from stoveops.transfer.models import ImportRun
from tests.historian.files import column
from tests.transfer.plant import command, cycles, import_text, standard, stored

pytestmark = pytest.mark.usefixtures("battery")
REASONS = ["=1+1", "+SUM(A1)", "-2", "@x", 'plain <b> & "quoted",\nbroken\x01']


def test_a_period_includes_its_start_but_not_its_end(tmp_path):
    import_text(tmp_path, standard([0, 3, 6.25, 9, 10**8], dome_temp=1200))
    found = stored("--start", "2026-03-14 08:00:03", "--end", "2026-03-14T07:00:09Z")
    assert [time[11:] for time, _ in found] == ["08:00:03+01:00", "08:00:06.250+01:00"]
    assert len(stored()) == 5
    with pytest.raises(InputError, match="not a time such as"):
        stored("--start", "yesterday")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_an_export_imports_to_the_same_readings(tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(writers, "SHEET_ROWS", 400)
    import_text(tmp_path, cycles(3))
    before = stored()
    command("export_history", "--output", path := tmp_path / f"out.{suffix}")
    command("undo_import", ImportRun.objects.get().pk)
    command("import_history", path)
    assert stored() == before


def test_parquet_keeps_types(tmp_path):
    import_text(tmp_path, cycles(2))
    command("export_history", "--output", path := tmp_path / "out.parquet")
    frame = pl.read_parquet(path)
    assert frame.schema["time"] == pl.Datetime("ms", "Europe/Berlin")
    assert frame["gas_valve"].to_list() == column(stored(), "gas_valve")


@pytest.mark.parametrize("subject", ["readings", "cycles", "decisions"])
def test_an_empty_export_has_its_header(tmp_path, subject):
    command("export_history", "--what", subject, "--output", path := tmp_path / "out.xlsx")
    header = command("export_history", "--what", subject).strip().split(",")
    assert list(openpyxl.load_workbook(path).active.values) == [tuple(header)]


def test_cycles(tmp_path):
    import_text(tmp_path, cycles(2))
    first = next(csv.DictReader(io.StringIO(command("export_history", "--what", "cycles"))))
    assert (first["gas_start"], first["gas_minutes"]) == ("2026-03-14T08:00:00+01:00", "109.5")


def test_a_reason_that_looks_like_a_formula_stays_text(battery, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "RECORDS_PER_PIECE", 2)
    target = {"stove": battery.stoves_by_name["S1"], "gas_valve": -1, "expires_at": timezone.now()}
    for reason in REASONS:
        advice = Recommendation.objects.create(**target, reason={}, inputs={}, versions={})
        Decision.objects.create(**target, recommendation=advice, reason=reason, by_hand=False)

    rows = list(csv.DictReader(io.StringIO(command("export_history", "--what", "decisions"))))
    assert [row["reason"] for row in rows] == [f"'{text}" for text in REASONS[:4]] + REASONS[4:]
    assert rows[0]["gas_valve"] == "-1"

    command("export_history", "--what", "decisions", "--output", path := tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(path).active["E"][1:]
    assert [(c.data_type, c.value) for c in cells] == [("s", t.strip("\x01")) for t in REASONS]
