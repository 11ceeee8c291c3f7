from datetime import timedelta
from io import StringIO

import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import call_command
from django.utils import timezone

from stoveops.audit.models import AuditEntry
from stoveops.control.chores import do_chores
from stoveops.control.commands import issue, last_sequence
from stoveops.control.intake import receive
from stoveops.control.models import AdviceRecord, Command
from stoveops.plant.models import Cycle, Reading
from stoveops.plant.rollups import load_buckets
from stoveops.plant.sites import save_site
from stoveops.plant.timeline import recut
from stoveops.process.advice import Valves
from stoveops.process.periods import DAY_MS, HOUR_MS
from stoveops.transfer import importing
from stoveops.upkeep.models import Retention
from stoveops.upkeep.pruning import prune
from stoveops.upkeep.retention import put_in_force
from tests.support.history import store_history
from tests.support.shift import site_named, stretch
from tests.support.steady import START, START_MS, steady_history

ADMIN = "/admin/upkeep/retention/"
PER_HOUR = 3 * 120


@pytest.fixture
def at(monkeypatch):
    def move_to(**since_start):
        now = START + timedelta(**since_start)
        monkeypatch.setattr(timezone, "now", lambda: now)
        return now

    return move_to


def keep(battery, kind, **fields):
    return Retention.objects.create(battery=battery, kind=kind, days=7, **fields)


def test_nothing_goes_until_an_engineer_has_seen_what_will_and_agreed(
    battery, client, engineer, at
):
    other = save_site(site_named("other"), "tests")
    for each in (battery, other):
        store_history(each, steady_history(hours=7))
    stove, hours = battery.stoves_by_name["S1"], (START_MS, START_MS + 7 * HOUR_MS)
    trend, cycles = load_buckets(stove, *hours).mean("gas_valve"), list(Cycle.objects.values())
    readings = Reading.objects.filter(stove__battery=battery)

    at(days=9000)
    do_chores(battery.pk)
    assert "everything is kept" in call_command("prune", stdout=StringIO())
    at(days=7, hours=4, minutes=30)
    client.force_login(engineer)
    form = {"battery": battery.pk, "kind": "readings", "days": 7}
    assert "greater than or equal to 7" in client.post(f"{ADMIN}add/", form | {"days": 6}).text
    assert "1,440 rows from before" in client.post(f"{ADMIN}add/", form).text
    do_chores(battery.pk)
    assert readings.count() == 7 * PER_HOUR

    client.post(f"{ADMIN}add/", form | {"_confirmed": "1"})
    do_chores(battery.pk)
    assert readings.count() == 3 * PER_HOUR
    assert readings.earliest("time_ms").time_ms == START_MS + 4 * HOUR_MS
    assert Reading.objects.filter(stove__battery=other).count() == 7 * PER_HOUR
    assert (load_buckets(stove, *hours).mean("gas_valve") == trend).all()
    assert list(Cycle.objects.values()) == cycles

    period = Retention.objects.get()
    assert (period.deleted, period.set_by) == (4 * PER_HOUR, "engineer")
    client.post(f"{ADMIN}{period.pk}/delete/", {"post": "yes"})
    at(days=30)
    do_chores(battery.pk)
    assert readings.count() == 3 * PER_HOUR
    said = AuditEntry.objects.filter(action="retention").values_list("summary", flat=True)
    assert list(said) == ["Raw readings: keep for ever.", "Raw readings: keep for 7 days."]


def test_only_an_engineer_sets_a_period(battery, supervisor):
    with pytest.raises(PermissionDenied):
        put_in_force(Retention(battery=battery, kind="readings", days=7), supervisor)


def test_live_rows_wait_to_be_summarised_and_a_suspended_period_deletes_nothing(battery, at):
    receive(battery, stretch(at(minutes=30), 60))
    receive(battery, stretch(at(days=8), 60))
    old = [table.objects.filter(time_ms__lt=START_MS + DAY_MS) for table in (Reading, AdviceRecord)]
    before = [rows.count() for rows in old]
    assert all(before)
    keep(battery, "readings", in_force=False), keep(battery, "advice", in_force=False)
    prune(battery)
    assert [rows.count() for rows in old] == before
    Retention.objects.update(in_force=True)
    prune(battery)
    assert [rows.count() for rows in old] == before
    assert call_command("prune", stdout=StringIO()) == f"test: deleted {sum(before)} rows."
    assert (Reading.objects.count(), AdviceRecord.objects.count()) == (60, before[1])


def test_old_commands_go_but_the_handshake_keeps_its_count(battery, at):
    stove = battery.stoves_by_name["S1"]
    for days, sequence in ((0, 1), (1, 2), (1, None), (8, None)):
        at(days=days)
        command = issue(stove, Valves(50), "expert", {})
        Command.objects.filter(pk=command.pk).update(sequence=sequence)
    at(days=9)
    keep(battery, "commands")
    prune(battery)
    assert Command.objects.count() == 2
    assert Command.objects.latest("pk") == command
    assert last_sequence(stove.pk) == 2


def test_an_import_keeps_its_readings_until_it_has_cut_their_cycles(
    battery, at, tmp_path, monkeypatch
):
    source, file = save_site(site_named("source"), "tests"), tmp_path / "history.csv"
    store_history(source, steady_history(hours=4))
    call_command("export_history", battery="source", output=file)
    keep(battery, "readings")
    at(days=30)

    def prune_then_recut(*args, **options):
        prune(battery)
        recut(*args, **options)

    monkeypatch.setattr(importing, "recut", prune_then_recut)
    call_command("import_history", file, battery="test", stdout=StringIO())
    cycles = Cycle.objects.order_by("gas_start_ms", "stove").values_list("gas_start_ms", "gas")
    assert list(cycles.filter(stove__battery=battery)) == list(cycles.filter(stove__battery=source))
    prune(battery)
    assert Retention.objects.get().deleted
