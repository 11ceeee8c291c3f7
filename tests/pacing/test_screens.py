"""What the screens make of a plan. The pacer, which makes plans, has tests of its own."""

import pytest
from django.urls import reverse
from django.utils.html import strip_tags
from msgspec.structs import replace

from dashboard.pacing.heat import StoredHeat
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
    """S1 and S3 are on gas, and S2 on blast, for the first few minutes."""
    client.force_login(operator)

    def shown(first=HEATING, usual=7, later=0, pages=PAGES, **whole):
        def plan_of(setup, state):
            end = state.time + 60 * usual
            advised = Changeover("S2", "S1", end + 60 * later, end, say("S1 needs longer."))
            stoves = {"S1": first, "S2": BLOWING, "S3": replace(HEATING, ready_minutes=0)}
            plan = Plan(time=state.time, set_point=1180, stoves=stoves, changeover=advised)
            return replace(plan, **whole)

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
        assert "Change S2 to S1 at 09:17, 5 min later" in page


def test_trouble_is_said_in_words(shown):
    short = Verdict(False, say("S1 is too weak."))
    overview, _, pacing = shown(replace(HEATING, ready_minutes=None), verdict=short)
    assert "Will not be ready" in overview
    assert "The set point cannot be held S1 is too weak." in overview
    assert "It cannot be met. S1 is too weak." in pacing


@pytest.mark.parametrize(
    ("plan", "tone", "words"),
    [
        ({}, "", "Holds the set point for 7 min"),  # of the 7 that are left
        ({"usual": 15}, "warning", "Holds the set point for 7 min"),
        ({"usual": 15, "set_point": None, "floor": 1151}, "", "Holds 1151 °C for 7 min"),
    ],
)
def test_a_stove_on_blast_is_judged_by_what_is_left_of_its_blow(shown, works, plan, tone, words):
    shown(pages=[], **plan)
    assert StoredHeat.of(works.desk, "S2").outlook[:2] == (tone, words)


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
