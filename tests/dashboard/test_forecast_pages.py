import pytest
from django.urls import reverse

from casebase.models import Forecast
from tests.casebase.plants import LEARNED_FROM, play, recording, seeded_battery

MINUTE = 60_000


@pytest.fixture
def battery(db, client, operator):
    client.force_login(operator)
    battery, start = seeded_battery("mixer"), recording("mixer").cases[LEARNED_FROM + 6].start_ms
    play(battery, start - 190 * MINUTE, start + 20 * MINUTE, "mixer")
    return battery


def test_a_forecast_shows_its_cases_and_how_close_each_attribute_was(battery, client):
    for forecast in Forecast.objects.filter(pending=True):
        page = client.get(reverse("forecasts:detail", args=[forecast.pk]))
        assert f"Case {forecast.said.citations[0].case_id}" in page.text
        assert 'class="closeness"' in page.text
        drawn = {trace["name"] for trace in page.context["figure"]["data"]}
        assert {"Forecast", "90% band", "Outlet forecast", "Set point"} <= drawn
        assert ("Measured" in drawn) == (forecast.kind != "provisional")


def test_errors_are_charted_beside_the_baselines(battery, client):
    page = client.get(reverse("forecasts:index"), {"days": "x"}, follow=True)
    scored = Forecast.objects.filter(kind="start", pending=False).order_by("start_ms")
    ours, published, _ = page.context["figure"]["data"]
    assert len(scored) >= 2
    assert ours["y"] == [round(forecast.error, 2) for forecast in scored]
    assert published["y"] == [round(forecast.published_error, 2) for forecast in scored]


def test_a_battery_with_no_approved_case_says_so(db, client, operator):
    client.force_login(operator)
    seeded_battery(approve=False)
    assert "Too few cases" in client.get(reverse("forecasts:index"), follow=True).text
