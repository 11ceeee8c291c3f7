import json
import re
from html import unescape

import pytest

from stoveops.shifts.catch_up import catch_up
from tests.support.worked import Clock, advise, at, quarrel, utc, words

PAGE = "/batteries/test/comparison/"


@pytest.fixture(autouse=True)
def _logged_in(client, battery, operator, monkeypatch):
    Clock(monkeypatch, at(12))
    client.force_login(operator)


def test_it_shows_agreement_disagreements_and_what_the_dome_did(client, battery):
    advise(battery, range(at(0), at(3)), quarrel)
    catch_up(battery)
    page = words(client.get(PAGE, {"start": "2026-03-14T01:00", "end": "2026-03-14 03:00"}))
    assert "Agreement 93.3 % Never moving would agree with Expert 83.3 %" in page
    assert "Expert Opened further 2 2 min Few 2 +0.0 +5.0 0.0 +5.0" in page
    assert "2026-03-14 02:30:00 S1 2 min Less gas More gas +0.0 Neither -1.0 -1.0" in page
    assert page.count("against") == 1 + 3, "the heading, and each pair that advised"
    link = re.search(r'href="(/trends/[^"]*start=[^"]*)"', client.get(PAGE).text)[1]
    assert "stove=S1" in link and client.get(unescape(link)).status_code == 200
    assert "02:30:00" not in words(client.get(PAGE, {"followed": 0}))
    assert "gave no advice" in words(client.get(PAGE, {"stove": "S2"}))
    assert "gave no advice" in words(client.get(PAGE, {"days": "shift"}))


def test_a_range_has_both_of_the_hours_that_daylight_saving_repeats(client, battery):
    advise(battery, range(utc(2025, 10, 25, 23), utc(2025, 10, 26, 2, 1)), quarrel)
    page = words(client.get(PAGE, {"start": "2025-10-26T01:30", "end": "2025-10-26T03:00"}))
    assert "Time compared 2 h 30 min" in page
    assert "02:30:00 CET" in page and "02:30:00 CEST" in page


def test_an_hour_with_no_advice_has_no_bar(client, battery):
    for hour in (0, 2):
        advise(battery, range(at(hour), at(hour + 1)), quarrel)
    figure = json.loads(re.search(r'id="agreement"[^>]*>(.*?)</script>', client.get(PAGE).text)[1])
    assert figure["data"][0]["x"] == [at(0.5), at(2.5)]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("first=rl", "two different controllers"),
        ("first=guard", "valid choice"),
        ("stove=S9", "valid choice"),
        ("start=noon", "valid date"),
        ("start=0001-01-01T00:00", "valid date"),
        ("start=2027-01-01T00:00", "must start in the past"),
        ("page=0", "greater than or equal to 1"),
    ],
)
def test_a_wrong_question_is_explained(client, query, said):
    assert said in words(client.get(f"{PAGE}?{query}"), 400)
