import csv
import html
import re
from collections import Counter

import pytest
from django.urls import reverse

from dashboard.alarms import records
from stoveops.alarms import handling
from stoveops.alarms.catalogue import Kind, Point
from stoveops.alarms.report import report_on
from stoveops.process.periods import LAST_MS


@pytest.fixture
def console(client, supervisor):
    client.force_login(supervisor)
    return client


def test_every_page_carries_the_banner_but_only_after_login(hot, client, operator):
    for address in ["/alarms/", "/alarms/live/"]:
        assert "Dome" not in client.get(address, follow=True).text
    client.force_login(operator)
    for address in ["/", "/alarms/", "/audit/", "/history/", "/links/", "/no-such-page/"]:
        assert "1 of 1 unacknowledged" in client.get(address, follow=True).text, address


def test_the_list_says_what_to_do_and_its_button_acknowledges(hot, console):
    listed = console.get("/alarms/live/?list").json()["alarm-list"]
    assert "Cut the gas or add air" in listed
    token = re.search(r'name="alarms" value="([^"]+)"', listed)[1]
    console.post("/alarms/acknowledge/", {"alarms": f"nonsense 99-1-x {token}"})
    assert 'data-waiting=""' in console.get("/alarms/live/").json()["alarm-now"]


def test_shelving_needs_a_reason_which_stays_text(hot, console):
    address = reverse("alarms:shelve", args=[hot.alarm().pk])
    assert (
        "Reason: This field is required" in console.post(address, {"minutes": 5}, follow=True).text
    )
    page = console.post(address, {"minutes": 5, "reason": "<b>{known}"}, follow=True).text
    assert "&lt;b&gt;{known}" in page
    assert "1 set aside" in page
    console.post(reverse("alarms:unshelve", args=[hot.alarm().pk]))
    assert hot.alarm().state == "unacknowledged"


def test_only_seniors_take_an_alarm_out_of_service_and_back(room, console, operator, supervisor):
    asked = {"point": "sensor.S2.flue_o2", "reason": "Probe removed"}
    assert 'value="sensor.S2.flue_o2"' in console.get("/alarms/test/catalogue/").text
    assert "Return to service" in console.post("/alarms/test/remove/", asked, follow=True).text
    restore = reverse("alarms:restore", args=[room.alarm("sensor").pk])
    console.force_login(operator)
    assert console.post(restore).status_code == 403
    console.force_login(supervisor)
    console.post(restore)
    assert room.alarm("sensor").state == "normal"


def test_the_history_is_filtered_and_paged(hot, console, monkeypatch):
    hot.cool()
    monkeypatch.setattr(records, "PAGE_SIZE", 1)

    def shown(**query):
        context = console.get("/alarms/test/history/", query).context
        return [line.event.change for line in context["events"]], context["older"]

    changes, older = shown(first="2026-03-14", last="2026-03-14", stove="s1")
    assert (changes, shown(before=older)) == (["cleared"], (["raised"], None))
    assert shown(kind="rich") == shown(last="2026-03-13") == ([], None)
    for page in ["history", "report"]:
        assert "valid date" in console.get(f"/alarms/test/{page}/?last=9999-12-31").text


def test_the_history_exports_the_days_shown(hot, console, supervisor):
    handling.remove_from_service(hot.battery, Point(Kind.DOME, "S1"), "=1+1", supervisor)

    def exported(day):
        page = console.get("/alarms/test/history/", {"last": day}).text
        link = html.unescape(re.search(r'href="([^"]+format=csv[^"]+)"', page)[1])
        return list(csv.DictReader(console.get(link).getvalue().decode("utf-8-sig").splitlines()))

    raised, removed = exported("2026-03-14")
    assert (raised["alarm"], raised["priority"], raised["event"]) == ("dome", "high", "raised")
    assert raised["time"].endswith("+01:00")
    assert "limit of 1400 °C" in raised["detail"]
    assert (removed["user"], removed["detail"]) == ("supervisor", "'=1+1")
    assert exported("2026-03-13") == []


def test_the_report_rates_the_time_that_was_watched(hot, console, operator):
    hot.cool()
    hot.heat()
    hot.feed(210, dome_temp=1405, gas_pressure=None)
    handling.acknowledge(hot.alarm(), 2, operator)
    report = report_on(hot.battery, range(LAST_MS))
    assert [(str(alarm), count) for alarm, count in report.offenders] == [
        ("S1 Dome temperature high", 2),
        ("S1 Sensor fault: Gas pressure", 1),
    ]
    assert report.rate == pytest.approx(3 / 2, rel=0.01)  # in twenty minutes
    assert report.median_wait_seconds == pytest.approx(270, abs=10)
    assert "Should be under 1" in console.get("/alarms/test/report/").text


def test_a_long_report_draws_fewer_bars_and_keeps_the_flood():
    windows = Counter(range(52_000)) + Counter({31_234: 11})
    drawn = records._busiest(windows)
    assert records.MAX_BARS / 2 < len(drawn) <= records.MAX_BARS + 1
    assert drawn[31_234] == 12
    assert records._busiest(Counter([5, 5, 900])) == {5: 2, 900: 1}
