from datetime import datetime, timedelta
from itertools import chain

import pytest
from django.utils import timezone

from stoveops.access.tokens import issue_token
from stoveops.alarms.catalogue import Kind, Point
from stoveops.alarms.handling import remove_from_service, restore_to_service
from stoveops.control import decisions
from stoveops.control.intake import receive
from stoveops.control.models import Recommendation
from stoveops.plant.ingest import store_samples
from stoveops.plant.models import Cycle
from stoveops.plant.sites import save_site
from tests.support.api import Api
from tests.support.history import store_history
from tests.support.plant import sample
from tests.support.shift import site_named, stretch, upset
from tests.support.steady import GAS_FLOW, START, steady_history

LISTS = ["readings", "rollups", "cycles", "recommendations", "decisions", "forecasts"]
LISTS += ["alarms", "alarm-events"]


def places(items):
    return [(datetime.fromisoformat(item["time"]), item["stove"]) for item in items]


def test_pages_of_any_size_give_each_reading_once_in_either_order(api, battery):
    samples = stretch(START, 12)
    store_samples(battery, samples)
    expected = [(it.time, reading.stove) for it in samples for reading in it.readings]
    for limit in (1, 2, 3, 5, 12, 13):
        assert places(api.all("readings", limit=limit)) == expected
        assert places(api.all("readings", limit=limit, order="newest")) == expected[::-1]


def test_rows_that_arrive_between_pages_shift_nothing(api, battery):
    store_samples(battery, stretch(START, 12))
    before = api.all("readings", order="newest")
    pages = api.pages("readings", order="newest", limit=5)
    first = next(pages)
    store_samples(battery, stretch(START + timedelta(minutes=1), 12))
    assert [*first, *chain(*pages)] == before


def test_a_period_is_in_the_plants_zone_and_leaves_out_its_end(api, battery):
    times = [START + timedelta(minutes=n) for n in range(3)]
    api.post([sample(time, dome_temp=9999.0, gas_flow=None) for time in times])
    (item,) = api.all("readings", start="2026-03-14 01:01", end="2026-03-14T00:02Z", stove="S1")
    assert item["time"] == "2026-03-14T01:01:00+01:00"
    assert (item["phase"], item["gas_valve"], item["gas_flow"]) == ("on_gas", 55.0, None)
    assert (item["dome_temp"], item["bad"]) == (None, ["dome_temp"])
    assert api.all("readings", stove="S2") == []
    assert api.get().json()["latest"] == "2026-03-14T01:02:00+01:00"


def test_cycles_and_rollups_carry_the_plants_figures(api, battery):
    store_history(battery, steady_history(hours=7))
    cycles = api.all("cycles", stove="S1", finished=True, limit=1)
    assert [it["gas_start"][11:16] for it in cycles] == ["01:06", "04:06"]
    assert cycles[0]["gas"] == pytest.approx(GAS_FLOW * 108 / 60, rel=0.01)
    hours = api.all("rollups", step="1h", limit=2)
    assert [it["readings"] for it in hours] == [120] * 21
    assert hours == api.all("rollups", step="1h", limit=3, order="newest")[::-1]
    (minute,) = api.all("rollups", stove="S1", start="2026-03-14T01:10", end="2026-03-14T01:11")
    assert (minute["min"]["dome_temp"], minute["max"]["dome_temp"]) == (1210, 1210.5)
    assert "blast_temp" not in minute["mean"]


def test_a_cycle_that_late_readings_have_changed_gives_no_figures_meanwhile(api, battery):
    store_history(battery, steady_history(hours=4))
    Cycle.objects.update(outdated=True)
    (cycle,) = api.all("cycles", stove="S1", finished=True)
    assert (cycle["gas"], cycle["gas_per_heat"]) == (None, None)


def test_advice_and_alarms_are_listed_for_their_own_battery_alone(
    api, battery, supervisor, engineer, monkeypatch
):
    monkeypatch.setattr(timezone, "now", lambda: START)
    receive(battery, upset(START))
    standing = Recommendation.objects.get(stove__name="S1")
    decisions.reject(standing, supervisor, "热值偏低")
    alarm = remove_from_service(battery, Point(Kind.UNCONFIRMED, "S2"), "Repair", engineer)
    restore_to_service(alarm, engineer)

    (advice,) = api.all("recommendations", status="rejected")
    assert (advice["stove"], advice["gas_valve"]) == ("S1", standing.gas_valve)
    assert "{" not in advice["reason"]
    (answer,) = api.all("decisions", user="supervisor")
    assert (answer["recommendation"], answer["reason"]) == (standing.pk, "热值偏低")
    assert api.all("decisions", kind="approve") == []
    assert [it["state"] for it in api.all("alarms", kind=Kind.UNCONFIRMED.value)] == ["normal"]
    events = api.all("alarm-events", stove="S2", kind=Kind.UNCONFIRMED.value, limit=1)
    assert [it["user"] for it in events] == ["engineer", "engineer"]

    other = save_site(site_named("other"), "tests")
    token = issue_token(other, "other", "tests", read_only=True)
    for route in LISTS:
        assert Api(api.client, "other", token).all(route) == []
        assert Api(api.client, "test", token).get(route).status_code == 403
        assert Api(api.client, "test", "guess").get(route).status_code == 401


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ({"limit": 5001}, "limit"),
        ({"cursor": "later"}, "cursor"),
        ({"start": "yesterday"}, "not a time"),
        ({"start": "2026-03-14", "end": "2026-03-13"}, "after the start"),
        ({"stove": "S9"}, "S1, S2, S3"),
        ({"stove": ["S1", "S2"]}, "only once"),
        ({"since": "2026-03-14"}, "Unknown parameter 'since'"),
    ],
)
def test_a_wrong_parameter_is_named(api, query, named):
    response = api.get("readings", **query)
    assert response.status_code == 422
    assert named in response.json()["detail"]


def test_an_unknown_route_is_refused_in_json(api):
    response = api.get("stoves")
    assert response.status_code == 404
    assert "/api/v1/docs" in response.json()["detail"]
