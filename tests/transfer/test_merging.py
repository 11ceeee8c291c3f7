from datetime import timedelta

import pytest

from casebase.models import BlastCase
from stoveops.plant import models
from stoveops.plant.ingest import store_samples
from stoveops.plant.models import Cycle, PhaseSpan
from stoveops.process.signals import Phase, Reading, Sample
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import record_history
from stoveops.transfer import bulk
from stoveops.transfer.attempts import Superseded, begin_attempt
from stoveops.transfer.importing import carry_out
from stoveops.transfer.models import ImportRun
from tests.historian.files import START, column
from tests.support.history import store_history
from tests.transfer.plant import command, cycles, import_text, standard, stored

pytestmark = pytest.mark.usefixtures("battery")


def undo(nth):
    return command("undo_import", ImportRun.objects.order_by("pk")[nth].pk)


def send(battery, second, phase=None, **signals):
    time = (START + timedelta(seconds=second)).replace(tzinfo=battery.site.zone)
    store_samples(battery, [Sample(time, [Reading("S1", phase, **signals)])])


def test_files_with_different_tags_merge_and_the_phase_follows(tmp_path):
    import_text(tmp_path, standard([0], gas_valve=0))
    assert column(stored(), "phase") == ["changeover"]
    import_text(tmp_path, standard([0], blast_flow=70_000))
    assert column(stored(), "phase") == ["on_blast"]
    assert "Conflicts" not in import_text(tmp_path, standard([0], phase="bottled"))
    assert [*stored().values()] == [{"phase": "bottled", "gas_valve": 0, "blast_flow": 70_000}]
    undo(2)
    assert column(stored(), "phase") == ["on_blast"]
    undo(0)
    assert [*stored().values()] == [{"phase": "on_blast", "blast_flow": 70_000}]


def test_a_conflict_is_reported_and_the_stored_value_stays(tmp_path):
    import_text(tmp_path, standard([0], phase="on_gas", dome_temp=1200))
    before = stored()
    report = import_text(tmp_path, standard([0], phase="on_blast", dome_temp=1201))
    assert "2 values differ from stored ones, which were kept" in report
    assert "S1.dome_temp at 2026-03-14 08:00:00: stored 1200, in the file 1201" in report
    assert stored() == before


def test_a_good_value_mends_a_bad_one_until_it_is_undone(battery, tmp_path):
    import_text(tmp_path, standard([0], dome_temp="Bad"))
    import_text(tmp_path, standard([0], dome_temp=1200))
    readings = battery.stoves_by_name["S1"].reading_set.values_list("dome_temp", "bad")
    assert readings.get() == (1200, 0)
    undo(1)
    assert readings.get() == (None, 1 << 4)


def test_undo_takes_out_readings_and_cycles_even_after_a_repeat(tmp_path):
    import_text(tmp_path, cycles(9))
    assert "Nothing changed" in import_text(tmp_path, cycles(9))
    undo(0)
    assert not (stored() or Cycle.objects.exists() or PhaseSpan.objects.exists())


@pytest.mark.parametrize("first", [0, 1])
def test_undo_keeps_what_an_overlapping_import_also_holds(tmp_path, first):
    files = [range(0, 30, 3), range(15, 60, 3)]
    for seconds in files:
        import_text(tmp_path, standard(seconds, phase="on_gas", dome_temp=1200))
    undo(first)
    assert [*stored().values()] == [{"phase": "on_gas", "dome_temp": 1200}] * len(files[1 - first])
    undo(1 - first)
    assert not stored()


def test_undo_keeps_what_arrived_live_before_or_after(battery, tmp_path):
    send(battery, 0, Phase.BOTTLED, dome_temp=1200)
    import_text(tmp_path, standard([0, 3, 6], dome_temp=1200, gas_valve=50))
    send(battery, 3, air_valve=60)
    undo(0)
    assert [*stored().values()] == [{"phase": "bottled", "dome_temp": 1200}, {"air_valve": 60}]


def test_an_import_stops_once_it_is_undone_elsewhere(battery, tmp_path, monkeypatch):
    monkeypatch.setattr(bulk, "CHUNK_ROWS", 10)
    (tmp_path / "export.csv").write_text(standard(range(0, 300, 3), dome_temp=1200))
    run = ImportRun.objects.create(battery=battery)

    def undo_meanwhile(_):
        if run.claims.exists():
            begin_attempt(ImportRun.objects.get(), ImportRun.Status.UNDOING)

    with (tmp_path / "export.csv").open("rb") as file, pytest.raises(Superseded):
        carry_out(run, file, undo_meanwhile)
    assert len(stored()) == 20
    undo(0)
    assert not stored()


def test_candidate_cases_come_with_an_import_and_go_with_its_undo(battery, tmp_path):
    store_history(battery, record_history(DEMO, seed=1, hours=8))
    text = command("export_history")
    models.Reading.objects.all().delete()
    assert "New candidate cases" in import_text(tmp_path, text)
    undo(0)
    assert not BlastCase.objects.exists()
