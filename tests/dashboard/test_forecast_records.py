"""Stored forecasts, as the accuracy page sums them and the API lists them."""

import pytest

from casebase.models import Forecast
from stoveops.access.tokens import issue_token
from stoveops.process.periods import DAY_MS, HOUR_MS

NOW_MS = 20_000 * DAY_MS


@pytest.fixture
def stored(battery):
    """Newest first: one that is pending, 40 blows of the three stoves in turn, and an old one."""
    battery.latest_ms = NOW_MS
    battery.save()
    stoves = list(battery.stoves_by_name.values())

    def forecast(hours_ago, kind="start", pending=False, **scores):
        times = dict.fromkeys(["anchor_ms", "made_ms", "start_ms"], NOW_MS - hours_ago * HOUR_MS)
        said = {"query": {}, "prediction": {"method": "adapted", "blast": [hours_ago]}}
        own = {"stove": stoves[hours_ago % 3], "kind": kind, "pending": pending}
        return Forecast.objects.create(minute=0, version=0, **own, **times, **said, **scores)

    return [
        forecast(0, pending=True),
        forecast(1, "update", error=9, loss_error=-4),
        *(forecast(h, error=h % 2, published_error=3 if h % 2 else None) for h in range(2, 42)),
        forecast(200, error=50, published_error=50),
    ]


def test_the_accuracy_page_sums_its_period_by_kind(stored, client, operator):
    client.force_login(operator)
    shown = client.get("/forecasts/test/accuracy/?days=7").context
    sums = [(it["count"], it["mean_error"], it["mean_loss_error"]) for it in shown["kinds"]]
    assert sums == [(40, 0.5, None), (1, 9, 4)]
    assert shown["baselines"] == {"published": 3, "previous": None}
    assert (shown["current"], shown["recent"]) == (stored[:1], stored[2:32])


def test_the_api_pages_through_whole_forecasts_in_order(stored, battery, client):
    bearer = {"Authorization": f"Bearer {issue_token(battery, 'reader', 'tests')}"}
    address, curves = "/api/v1/batteries/test/forecasts?order=newest&limit=20", []
    while address:
        page = client.get(address, headers=bearer).json()
        address, curves = page["next"], curves + [it["blast_temp"] for it in page["items"]]
    assert curves == [row.prediction["blast"] for row in stored]
