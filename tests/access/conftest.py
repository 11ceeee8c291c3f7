import pytest

from stoveops.plant.sites import save_site
from tests.support.people import OTHER_SITE


@pytest.fixture
def other(battery):
    return save_site(OTHER_SITE, "tests")
