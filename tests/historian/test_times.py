import random
from datetime import UTC, datetime, timedelta

import pytest

from stoveops.historian import source
from stoveops.historian.report import Skip
from stoveops.process.errors import InputError
from tests.historian.files import BERLIN, column, read, to_text


def times(*cells, name="Time", **options):
    text = to_text([[name, "HS1_GAS_F"], *([cell, 5] for cell in cells)], ";")
    return [time for time, _ in read(text, **options)[0]]


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-14T13:05:30",
        "2026-03-14 13:05:30,000",
        "2026-03-14T05:05:30Z",
        "2026-03-14T10:35:30+0530",
        "2026-03-14 05:05:30 UTC",
        "14.03.2026 13:05:30",
        "14.03.26 13.05.30",
        "14/03/26 13:05:30",
        "3/14/2026, 1:05:30 p.m.",
        "14-MAR-2026 13:05:30.0000000",
        "14. März 2026 13:05:30",
        "March 14th, 2026 1:05:30 PM",
        "Sat Mar 14 13:05:30 2026",
        "2026/3/14 下午 1:05:30",
        "2026年3月14日 13时05分30秒",
        "20260314130530",
        "20260314T130530",
        "46095,545486",
        "46095545486.1111",
        "1773464730",
        "1773464730000",
    ],
)
def test_spellings(spelling):
    assert times(spelling) == ["2026-03-14T13:05:30+08:00"]


def test_midnight_and_noon():
    found = times("3/14/2026", "3/14/2026 12:00:03 AM", "3/14/2026 12:00:00 PM")
    assert [time[11:19] for time in found] == ["00:00:00", "00:00:03", "12:00:00"]


def test_the_zone_can_come_from_the_header_or_an_option():
    expected = ["2026-03-14T08:00:03+08:00"]
    assert times("2026-03-14 00:00:03", name="Time (UTC)") == expected
    assert times("2026-03-14 01:00:03", time_zone="Europe/Berlin") == expected


def test_day_and_month_that_cannot_be_told_apart_are_asked_about():
    with pytest.raises(InputError, match=r"dmy for 3 April 2026 or --date-order mdy for 4 March"):
        times("03/04/2026 08:00:00")
    assert times("03/04/2026 08:00:00", date_order="mdy")[0].startswith("2026-03-04")
    assert times("04/04/2026 08:00:00")[0].startswith("2026-04-04")
    with pytest.raises(InputError, match="--date-order ymd for 14 March 2025"):
        times("25/03/14 08:00:00")


def test_a_date_late_in_the_file_settles_the_order(monkeypatch):
    monkeypatch.setattr(source, "BLOCK_CHARACTERS", 100)
    found = times(*(f"03/04/2026 08:00:{s:02}" for s in range(20)), "03/14/2026 08:00:00")
    assert (found[0][:10], len(found)) == ("2026-03-04", 21)


def test_passing_midnight_settles_the_order():
    assert times("03/04/2026 23:59:57", "03/05/2026 00:00:00")[0].startswith("2026-03-04")


def test_winccs_day_count_settles_the_order():
    text = "VarName;TimeString;VarValue;Time_ms\nHS1_GAS_F;04.03.2026 12:00:00;5;46085500000\n"
    assert list(read(text)[0]) == [("2026-03-04T12:00:00+08:00", "S1")]


def test_dates_in_both_orders_are_refused():
    with pytest.raises(InputError, match="cannot be in dmy order"):
        times("14/03/2026 08:00:00", "03/15/2026 08:00:00")


def night(start, minutes=240):
    """A reading each minute, with its true instant and its wall-clock time in Berlin."""
    first = datetime.fromisoformat(start).replace(tzinfo=UTC)
    instants = [(first + timedelta(minutes=i)).astimezone(BERLIN.zone) for i in range(minutes)]
    rows = [[f"{time:%d.%m.%Y %H:%M:%S}", 1000 + i] for i, time in enumerate(instants)]
    return {(t.isoformat(), "S1"): {"gas_flow": 1000 + i} for i, t in enumerate(instants)}, rows


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize(
    ("start", "minutes"),
    [
        ("2026-03-28 23:00", 240),
        ("2026-10-24 23:00", 240),
        ("2026-10-24 23:00", 90),
        ("2026-10-25 01:30", 90),
        ("2026-10-25 00:50", 20),
    ],
)
def test_both_daylight_saving_changes(start, minutes, step, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_CHARACTERS", 1_500)
    expected, rows = night(start, minutes)
    assert read(to_text([["Time", "HS1_GAS_F"], *rows[::step]]), BERLIN)[0] == expected


@pytest.mark.parametrize("by_tag", [True, False])
def test_the_repeated_hour_in_a_long_file(by_tag):
    expected, rows = night("2026-10-24 23:00")
    points = [[tag, *row] for row in rows for tag in ("HS1_GAS_F", "HS2_GAS_F")]
    if by_tag:
        points.sort(key=lambda point: point[0])
    readings, _ = read(to_text([["Tag", "Time", "Value"], *points]), BERLIN)
    assert readings == expected | {(time, "S2"): flow for (time, _), flow in expected.items()}


def test_a_shuffled_repeated_hour_is_left_out_and_reported():
    expected, rows = night("2026-10-24 23:00")
    random.Random(1).shuffle(rows)
    readings, report = read(to_text([["Time", "HS1_GAS_F"], *rows]), BERLIN)
    assert readings == {key: flow for key, flow in expected.items() if "T02" not in key[0]}
    assert report.skipped[Skip.REPEATED_HOUR].count == 120


def test_a_time_that_spring_skips_is_left_out_and_reported():
    text = "Time,HS1_GAS_F\n2026-03-29 01:59:57,1\n2026-03-29 02:30:00,2\n2026-03-29 03:00:00,3\n"
    readings, report = read(text, BERLIN)
    assert column(readings, "gas_flow") == [1, 3]
    assert (report.skipped[Skip.NO_SUCH_TIME].count, report.gap_count) == (1, 0)
