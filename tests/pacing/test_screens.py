"""What the screens make of a plan. The pacer, which makes plans, has tests of its own."""

import pytest
from django.urls import reverse
from django.utils.html import strip_tags
from msgspec.structs import replace

from stoveops.control import tick
from stoveops.process.advice import say
from stoveops.process.pacing import Changeover, Plan, StovePlan, Verdict

HEATING = StovePlan(
    reason=say("Just in time."), reserve=0.5, holds_minutes=4, ready_minutes=9, needed_minutes=10
)
BLOWING = StovePlan(reason=say("On blast."), reserve=1.2, holds_minutes=7)
PAGES = ("/", reverse("room:stove", args=["test", "S1"]), "/pacing/test/")


@pytest.fixture
def shown(works, client, operator, monkeypatch):
    """S1 and S3 are on gas, and S2 on blast, from 08:05 to 08:08."""
    client.force_login(operator)

    def shown(first=HEATING, later=0, verdict=None, pages=PAGES):
        def plan_of(setup, state):
            usual = state.time + 600
            advised = Changeover("S2", "S1", usual + 60 * later, usual, say("S1 needs longer."))
            stoves = {"S1": first, "S2": BLOWING, "S3": replace(HEATING, ready_minutes=0)}
            return Plan(time=state.time, stoves=stoves, changeover=advised, verdict=verdict)

        monkeypatch.setattr(tick, "plan_of", plan_of)
        works.feed(1)
        return [words(client, page) for page in pages]

    return shown


def words(client, page):
    return " ".join(strip_tags(client.get(page).text).split())


def test_every_screen_says_when_a_stove_is_ready_and_when_to_change_over(shown):
    overview, *others = shown(later=5)
    assert "Holds the set point for 7 min" in overview
    for page in (overview, *others):
        assert "Ready in 9 min" in page
        assert "Change S2 to S1 at 09:20, 5 min later" in page


def test_trouble_is_said_in_words(shown):
    short = Verdict(False, say("S1 is too weak."), best_set_point=1162)
    overview, _, pacing = shown(replace(HEATING, ready_minutes=None), verdict=short)
    assert "Will not be ready" in overview
    assert "The set point cannot be held S1 is too weak." in overview
    assert "The most that can be held1162 °C" in pacing


def test_nothing_is_promised_on_a_failed_instrument_or_stale_readings(shown, works, client):
    works.held = {"dome_temp": None}
    (doubted,) = shown(pages=["/"])
    assert "In doubt" in doubted
    works.held = {}
    shown(pages=[])
    works.wait(600)
    for page in (doubted, *(words(client, page) for page in PAGES)):
        assert "Ready in" not in page
        assert "Change S2" not in page
