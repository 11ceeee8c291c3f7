import pytest
from django.core.cache import cache

from stoveops.process.samples import from_ms
from tests.support.history import store_history
from tests.support.steady import START_MS, steady_history


@pytest.fixture
def reader(client, operator):
    cache.clear()  # it remembers having asked for summaries, and each test's battery has one id
    client.force_login(operator)
    return client


@pytest.fixture
def worked(battery):
    """Ten hours. S1's second cycle burns a tenth less gas for the same blast."""
    history = steady_history(10)
    history["S1"]["gas_flow"][360:720] *= 0.9
    history["S1"]["dome_temp"][360:720] += 7
    store_history(battery, history)
    return battery


@pytest.fixture
def trend(reader, battery):
    """The data of the trend between two times, given in hours after START."""

    def ask(first=0, end=10, **query):
        start, end = (from_ms(START_MS + round(at * 3_600_000)).isoformat() for at in (first, end))
        asked = {"stove": "S1", "signal": "dome_temp", "start": start, "end": end} | query
        response = reader.get("/trends/test/data/", asked)
        assert response.status_code == 200, response.text
        return response.json()

    return ask
