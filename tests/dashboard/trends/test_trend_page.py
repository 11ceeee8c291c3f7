from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.utils import timezone

from dashboard.trends import marks
from stoveops.control.intake import receive
from stoveops.control.loop.orders import Mode
from stoveops.control.modes import set_mode
from stoveops.plant import models
from stoveops.plant.retention import prune_readings
from stoveops.plant.sites import save_site
from stoveops.plant.yardsticks import best_cycle
from stoveops.process.periods import HOUR_MS, MINUTE_MS
from tests.support.history import store_history
from tests.support.plant import SITE_FILE
from tests.support.shift import stretch
from tests.support.steady import START_MS, steady_history


def lines(answer):
    return answer["chart"]["panes"][0]["lines"]


def test_a_spike_shows_at_every_scale_and_zooming_gives_finer_data(battery, trend):
    history = steady_history(5)
    history["S1"]["dome_temp"][100] = 1555
    store_history(battery, {"S1": history["S1"]})
    steps = []
    for hours in (365 * 24, 30 * 24, 24, 8, 1):
        (line,) = lines(trend(0, hours))
        assert max(filter(None, line["high"] or line["y"])) == line["summary"][2] == 1555
        steps.append(line["step"] // MINUTE_MS)
    assert steps == [720, 60, 2, 1, 0]

    prune_readings(battery.stoves_by_name["S1"], START_MS + 4 * HOUR_MS)
    (line,) = lines(trend(0, 1))
    assert (line["step"], line["summary"][2]) == (MINUTE_MS, 1555)


def test_overlays_start_at_each_light_off_and_phases_leave_no_holes(worked, trend):
    answer = trend(6.5, 10, overlay=["previous", "best"], signal="gas_flow")
    own, previous, best = lines(answer)
    assert (own["label"], best["label"]) == ("S1", "S1, best (03-14 04:06)")

    def at(line, hours):
        return line["y"][np.searchsorted(line["x"], START_MS + hours * HOUR_MS)]

    assert [at(previous, hours) for hours in (6.11, 7.88, 7.92, 9.2)] == [54_000, 54_000, 0, 60_000]
    assert [at(best, hours) for hours in (7, 9.2)] == [54_000, 54_000]
    runs = answer["chart"]["strips"][0]["runs"]
    assert [run[2] for run in runs] == ["On gas", "Changeover", "On blast", "Changeover", "On gas"]
    assert [run[0] for run in runs[1:]] == [run[1] for run in runs[:-1]]
    assert "24 hours or less" in trend(0, 48, overlay="best")["parts"]["notices"]


def test_a_cycle_that_saved_gas_by_letting_the_blast_fall_is_not_the_best(worked):
    first, thrifty, last = worked.stoves_by_name["S1"].cycles.filter(finished=True)
    assert (best_cycle(first), best_cycle(last)) == (first, thrifty)
    models.Cycle.objects.filter(pk=thrifty.pk).update(blast_lowest=1100)
    assert best_cycle(last) in (first, last)


def test_no_reading_vanishes_when_the_clocks_go_back(battery, reader):
    history = steady_history(5, start=datetime(2025, 10, 25, 23, tzinfo=UTC))
    store_history(battery, {"S1": history["S1"]})
    typed = "stove=S1&start=2025-10-26T01:30&end=2025-10-26T03:30+01:00"
    line = lines(reader.get(f"/trends/test/data/?{typed}").json())[0]
    assert np.diff(line["x"]).tolist() == [30_000] * 3 * 120


def test_history_from_before_rollups_is_summarised_for_its_first_reader(
    battery, trend, django_capture_on_commit_callbacks
):
    store_history(battery, {"S1": steady_history(10)["S1"]})
    whole = trend()
    models.Rollup.objects.all().delete()
    models.Stove.objects.update(rolled_ms=0)
    with django_capture_on_commit_callbacks(execute=True):
        hurried = trend()
    assert "still being summarised" in hurried["parts"]["notices"]
    assert lines(hurried)[0]["y"] == lines(whole)[0]["y"][-6 * 60 :]
    assert (lines(trend()), trend()["behind"]) == (lines(whole), False)


def test_imported_history_opens_at_its_end_and_queries_do_not_grow(
    worked, reader, trend, django_assert_max_num_queries
):
    start = reader.get("/trends/test/").context["start"]
    assert start["chart"]["end"] == START_MS + 10 * HOUR_MS - 30_000
    for hours in (8, 30 * 24, 365 * 24):
        with django_assert_max_num_queries(22):
            trend(0, hours)


def test_a_feed_that_has_stopped_is_said_to_be_stale(battery, reader, monkeypatch):
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    receive(battery, stretch(now, 9))
    assert "No fresh readings" not in reader.get("/trends/test/?minutes=10").text
    now += timedelta(minutes=1)
    assert "No fresh readings" in reader.get("/trends/test/?minutes=10").text


def test_a_simulated_battery_marks_a_change_of_mode_on_its_own_clock(
    reader, trend, supervisor, monkeypatch
):
    battery = save_site(f'{SITE_FILE}\n[link]\nprotocol = "simulated"', "tests")
    models.Battery.objects.update(latest_ms=START_MS + HOUR_MS)
    for mode in (Mode.SHADOW, Mode.OFF):
        set_mode(battery.stoves_by_name["S1"], mode, supervisor)
    monkeypatch.setattr(marks, "MAX_MARKS", 1)
    answer = trend()
    (mark,) = answer["chart"]["marks"]
    assert (mark["time"], mark["detail"]) == (START_MS + HOUR_MS, "Set the mode to off.")
    assert "Only the newest 1 events" in answer["parts"]["notices"]
    assert not trend(mark="")["chart"]["marks"] + trend(stove="S2")["chart"]["marks"]


@pytest.mark.parametrize(
    ("query", "fault"),
    [
        ("stove=S9&signal=dome_temp;--", "Stoves: Select a valid choice"),
        ("minutes=1e99&start=yesterday", "From: Enter a time such as"),
        ("end=0001-01-01&start=9999-12-31", "To: Enter a time such as"),
        ("start=2026-03-14T09:00&end=2026-03-14T08:00", "366 days after the start"),
    ],
)
def test_a_wrong_address_is_explained(battery, reader, query, fault):
    for path in ("/trends/test/", "/trends/test/data/"):
        response = reader.get(f"{path}?{query}")
        assert response.status_code == 400
        assert fault in response.text
