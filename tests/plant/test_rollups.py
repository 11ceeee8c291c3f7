"""Whatever happens to the readings, the rollups say what the readings do."""

import io
import random

import numpy as np
import pytest
from django.core.management import call_command
from msgspec.structs import asdict

from stoveops.control.models import AdviceRecord
from stoveops.control.summaries import summarise
from stoveops.plant import models
from stoveops.plant.ingest import store_samples
from stoveops.plant.readings import load_columns, load_history, signal_mask
from stoveops.plant.retention import prune_readings
from stoveops.plant.rollups import load_buckets
from stoveops.process.figures import Ledger
from stoveops.process.periods import DAY_MS, HOUR_MS, MINUTE_MS
from stoveops.process.samples import from_ms
from stoveops.process.signals import Phase
from tests.support.history import store_history
from tests.support.plant import sample
from tests.support.steady import START_MS, steady_history
from tests.transfer.plant import command, import_text

END_MS = START_MS + 2 * DAY_MS


@pytest.fixture
def stove(battery):
    return battery.stoves_by_name["S1"]


def send(battery, second, phase=Phase.ON_GAS, **signals):
    store_samples(battery, [sample(from_ms(START_MS + second * 1000), phase, **signals)])


def assert_agrees(stove, step_ms, first_ms=START_MS, end_ms=END_MS):
    expected = {}
    for time_ms, phase, dome in load_columns(stove, ["phase", "dome_temp"], first_ms, end_ms - 1):
        if not np.isnan(dome):
            expected.setdefault((time_ms // step_ms * step_ms, phase), []).append(dome)
    buckets = load_buckets(stove, first_ms, end_ms, step_ms)
    buckets = buckets.rows(buckets.count("dome_temp") > 0)
    assert [*zip(buckets.start_ms, buckets.phase, strict=True)] == sorted(expected)
    for statistic, of in ((buckets.low, min), (buckets.high, max), (buckets.count, len)):
        assert statistic("dome_temp").tolist() == [of(expected[key]) for key in sorted(expected)]


def stored_figures(battery):
    return list(models.Cycle.objects.order_by("gas_start_ms").values())


def assert_figures_agree(battery):
    ledger = Ledger.of_history(load_history(battery), battery.site)
    for cycle in models.Cycle.objects.filter(finished=True):
        expected = asdict(ledger.figures(cycle.stove.name, cycle.cut))
        assert cycle.failed == expected.pop("failed")
        assert {name: getattr(cycle, name) for name in expected} == pytest.approx(expected)


def test_a_mean_is_by_time_and_leaves_out_bad_values_and_other_phases(battery, stove):
    for second, dome in ((0, 1000), (30, 1200), (33, None), (36, 1200), (39, 1200)):
        send(battery, second, dome_temp=dome)
    send(battery, 42, Phase.CHANGEOVER, dome_temp=500)
    minute = load_buckets(stove, START_MS, END_MS).during(Phase.ON_GAS)
    assert minute.mean("dome_temp") == pytest.approx((30 * 1000 + 9 * 1200) / 39)
    assert (minute.count("dome_temp"), minute.count(), minute.seconds()) == (4, 5, 42)
    assert np.isnan(minute.high("flue_o2"))


@pytest.mark.parametrize("seed", range(3))
def test_live_late_repeated_imported_and_undone_readings(battery, stove, tmp_path, seed):
    chance, now, imports = random.Random(seed), 6 * 3600 - 100, []
    for _ in range(22):
        action = chance.choice(["live", "live", "late", "import", "undo", "summarise"])
        if action == "live":
            now += chance.choice([0, 0, 3500])
            for _ in range(4):
                send(battery, now := now + 40, dome_temp=chance.choice([None, now % 900 + 100]))
        elif action == "late":
            send(battery, chance.choice([now, chance.randrange(now)]), dome_temp=1390)
        elif action == "import":
            first = chance.randrange(0, 30 * 3600, 50)
            times = (from_ms(START_MS + s * 1000) for s in range(first, first + 7000, 50))
            rows = (f"{time.isoformat()},S1,on_gas,{chance.randint(100, 999)}" for time in times)
            import_text(tmp_path, "\n".join(["time,stove,phase,dome_temp", *rows]))
            imports.append(battery.imports.first().pk)
        elif action == "undo" and imports:
            command("undo_import", imports.pop(chance.randrange(len(imports))))
        elif action == "summarise":
            summarise(battery)
        first_ms = START_MS + chance.choice([0, 127 * MINUTE_MS])
        assert_agrees(stove, chance.choice([1, 5, 30]) * MINUTE_MS, first_ms)
        assert_agrees(stove, 6 * HOUR_MS, first_ms)


def test_once_summarised_only_the_last_hour_is_read_raw(battery, stove, django_assert_num_queries):
    store_history(battery, steady_history(14))
    with django_assert_num_queries(1):
        summarise(battery)
    before = load_buckets(stove, START_MS, END_MS, DAY_MS)
    models.Reading.objects.filter(time_ms__lt=START_MS + 13 * HOUR_MS).delete()
    np.testing.assert_array_equal(load_buckets(stove, START_MS, END_MS, DAY_MS).table, before.table)


def test_figures_follow_an_import_that_fills_a_gap_and_its_undo(battery, tmp_path):
    history = steady_history(7, one_meter=True)
    store_history(battery, history)
    call_command("export_history", "--battery", "test", stdout=(whole := io.StringIO()))
    for model in (models.Reading, models.Rollup, models.Cycle, models.PhaseSpan):
        model.objects.all().delete()
    store_history(battery, history | {"S2": history["S2"].rows(np.r_[0:200, 400:840])})
    holed = stored_figures(battery)
    assert_figures_agree(battery)
    import_text(tmp_path, whole.getvalue())
    assert_figures_agree(battery)
    assert stored_figures(battery) != holed
    command("undo_import", battery.imports.get().pk)
    assert stored_figures(battery) == holed


def test_a_database_from_before_rollups_is_caught_up(battery, stove):
    store_history(battery, steady_history(7))
    before = stored_figures(battery)
    models.Rollup.objects.all().delete()
    models.Stove.objects.update(rolled_ms=0)
    models.Cycle.objects.update(outdated=True, gas=None, heat=None)
    assert_agrees(stove, HOUR_MS)
    summarise(battery)
    assert stove.rollups.filter(step_ms=MINUTE_MS).count() == 6
    assert_agrees(stove, HOUR_MS)
    assert stored_figures(battery) == before


def test_rollups_spans_and_figures_outlive_their_readings(battery, stove):
    distrusted = signal_mask(["gas_flow"])
    AdviceRecord.objects.create(stove=stove, time_ms=START_MS + HOUR_MS, suspect=distrusted)
    store_history(battery, steady_history(7))
    assert stove.cycles.first().failed == ["gas_flow"]

    def summaries():
        spans = stove.spans.values_list("phase", "start_ms", "end_ms")
        table = load_buckets(stove, START_MS, START_MS + 4 * HOUR_MS, HOUR_MS).table
        return list(spans), stored_figures(battery), np.nan_to_num(table).round().tolist()

    before = summaries()
    while prune_readings(stove, START_MS + 4 * HOUR_MS + 1):
        pass
    AdviceRecord.objects.all().delete()
    assert load_columns(stove, [], 0, END_MS)[0, 0] == START_MS + 4 * HOUR_MS
    send(battery, 3601, Phase.BOTTLED, dome_temp=1700)
    send(battery, 4 * 3600, gas_pressure=None, air_pressure=None)  # a repeat, on the very edge
    assert summaries()[::2] == before[::2]
    summarise(battery)
    assert summaries() == before


def test_readings_that_are_not_rolled_up_are_not_pruned(battery, stove):
    send(battery, 0)
    assert prune_readings(stove, END_MS) == 0
