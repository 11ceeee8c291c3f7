import pytest

from stoveops.access.tokens import issue_token
from tests.support.api import Api


@pytest.fixture
def api(client, battery):
    return Api(client, battery.slug, issue_token(battery, "reader", "tests"))
