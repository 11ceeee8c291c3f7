from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.support.installation import Installation
from tests.support.shift import TOO_MUCH_GAS, Station, set_up, site_named, upset

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def screens(request, tmp_path_factory):
    """The installation, its URL, and the slugs and tokens of the batteries not yet used."""
    # A battery for each test, so that one server serves them all.
    batteries = sum("screens" in item.fixturenames for item in request.session.items)
    site = Installation(tmp_path_factory.mktemp("screens"))
    site.run("init")
    tokens = set_up(site, [site_named(f"b{number}") for number in range(batteries)])
    with site.serving() as url:
        yield site, url, tokens


@pytest.fixture
def station(screens):
    _, url, tokens = screens
    return Station(url, *tokens.popitem())


@pytest.fixture
def advising(station):
    """A station that is fed live, and on whose S1 a recommendation stands."""
    station.signals = TOO_MUCH_GAS
    station.post(upset(datetime.now(UTC)))
    with station.feeding():
        yield station
