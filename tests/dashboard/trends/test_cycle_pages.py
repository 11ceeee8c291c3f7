import csv
import io
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from dashboard.cycles import views
from stoveops.control import decisions
from stoveops.control.intake import receive
from stoveops.control.models import AdviceRecord, Recommendation
from stoveops.plant.models import Cycle
from stoveops.plant.sites import save_site
from stoveops.process.advice import Valves
from tests.support.history import store_history
from tests.support.shift import site_named, stretch, upset
from tests.support.steady import START, steady_history


def words(response):
    return " ".join(strip_tags(response.text.replace("<td", " <td")).split())


def exported(reader):
    response = reader.get("/history/test/export/?subject=cycles&format=csv")
    return list(csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode())))


def test_the_list_is_paged_ordered_and_exported(
    worked, reader, monkeypatch, django_assert_max_num_queries
):
    with django_assert_max_num_queries(14):
        listed = reader.get("/cycles/test/")
    assert "2026-03-14 01:06:00" in words(listed)
    assert "108 63 108,000" in words(listed)
    monkeypatch.setattr(views, "PAGE_SIZE", 3)
    first = reader.get("/cycles/test/?stove=S1&order=gas_per_heat").context["rows"][0].cycle
    assert first.gas == pytest.approx(97_200)
    assert "Cycles 4 to 4 of 4" in words(reader.get("/cycles/test/?stove=S1&page=99"))
    assert "No cycles match" in words(reader.get("/cycles/test/?first=2026-03-15"))
    assert reader.get("/cycles/test/?order=pk&first=0001-01-01").status_code == 400
    assert [row["gas_nm3"] for row in exported(reader) if row["stove"] == "S1"] == [
        "108000",
        "97200",
        "108000",
        "",
    ]


def test_a_figure_is_withheld_when_its_instrument_failed_or_its_readings_changed(
    battery, reader, django_capture_on_commit_callbacks
):
    history = steady_history(4)["S1"]
    history["gas_flow"][40:120] = 61_000.0
    store_history(battery, {"S1": history})
    row = reader.get("/cycles/test/").context["rows"][-1]
    assert [cell.text for cell in row.cells[2:6:2]] == ["—", "—"]
    assert [remark.title for remark in row.remarks] == ["Instrument failed: Gas flow"]
    assert (exported(reader)[0]["gas_nm3_per_gj"], exported(reader)[0]["failed"]) == (
        "",
        "gas_flow",
    )

    Cycle.objects.update(outdated=True, dome_peak=1777)
    assert exported(reader)[0]["dome_peak"] == ""
    with django_capture_on_commit_callbacks(execute=True):
        assert "1777" not in words(reader.get("/cycles/test/"))
    assert exported(reader)[0]["dome_peak"] == "1313.5"


def test_an_imported_cycle_replays_and_says_that_it_has_no_advice(worked, reader):
    cycle = worked.stoves_by_name["S1"].cycles.all()[2]
    response = reader.get(f"/cycles/test/{cycle.pk}/")
    assert "No advice is stored for this cycle" in response.text
    valve, _, dome, *_ = response.context["chart"].panes
    assert [set(line.y) for line in valve.lines] == [{55.0}]
    assert [line.dash for line in dome.lines] == ["solid", "dot", "dash"]
    save_site(site_named("other"), "tests")
    assert reader.get(f"/cycles/other/{cycle.pk}/").status_code == 404


def test_a_replay_shows_the_advice_and_what_people_did(battery, reader, supervisor, monkeypatch):
    now = START
    monkeypatch.setattr(timezone, "now", lambda: now)
    receive(battery, upset(now))
    asked = Recommendation.objects.get(status="standing", stove__name="S1")
    decisions.override(asked, supervisor, Valves(gas=54.5), "<b>Holder</b> is low")
    for _ in range(2):
        now += timedelta(seconds=30)
        receive(battery, stretch(now, 30, waste_gas_temp=420.0))

    response = reader.get(f"/cycles/test/{asked.stove.cycles.get().pk}/")
    chart = response.context["chart"]
    expert = chart.panes[0].lines[1]
    recorded = AdviceRecord.objects.get(stove=asked.stove, time_ms=asked.time_ms)
    assert expert.label == "Expert"
    assert expert.y[expert.x.index(asked.time_ms)] == round(recorded.expert, 2) < 55
    assert chart.strips[1].runs[0].text == "Advisory · Expert"
    assert [(mark.title, mark.who) for mark in chart.marks[:2]] == [
        ("Recommended, then overridden", "Expert"),
        ("S1: overridden", "supervisor"),
    ]
    assert "Gas valve to 54.5%. &lt;b&gt;Holder" in response.text
    assert any(mark.row == "Alarms" and mark.tone for mark in chart.marks)
