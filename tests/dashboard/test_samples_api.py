from datetime import timedelta

import msgspec
import pytest
from django.utils import timezone

from stoveops.access.models import Token
from stoveops.access.tokens import issue_token, revoke_token
from stoveops.control.models import ControlLoop
from stoveops.plant.models import Reading
from stoveops.plant.sites import save_site
from tests.support.plant import SITE_FILE, sample

URL = "/api/v1/batteries/test/samples"


@pytest.fixture
def post(client, battery):
    token = issue_token(battery, "gateway", "tests")

    def post(body, token=token):
        body = body if isinstance(body, bytes) else msgspec.json.encode(body)
        headers = {"Authorization": f"Bearer {token}"}
        return client.post(URL, body, "application/json", headers=headers)

    return post


def test_samples_are_stored_once_and_ticked(post):
    now = timezone.now()
    batch = [sample(now - timedelta(seconds=age)) for age in (0, 6, 3)]
    assert post(batch).json() == {"samples": 3, "new": 3, "conflicts": 0}
    assert post(batch[0]).json() == {"samples": 1, "new": 0, "conflicts": 0}
    assert Reading.objects.count() == 3
    assert ControlLoop.objects.get().time_ms == round(now.timestamp() * 1000)


def test_one_bad_sample_stores_nothing_and_is_named(post):
    good = msgspec.to_builtins(sample(timezone.now()))
    response = post([good, good | {"readings": [{"stove": "S1", "dome_temp": "hot"}]}])
    assert response.status_code == 422
    assert "$[1].readings[0].dome_temp" in response.json()["detail"]
    assert not Reading.objects.exists()


def test_a_body_past_the_limit_is_refused(post, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    assert post(b" " * 101).status_code == 413


def test_only_a_live_token_for_this_battery_is_let_in(post, client, supervisor):
    body = sample(timezone.now())
    other = save_site(SITE_FILE.replace('"test"', '"other"'), "tests")
    client.force_login(supervisor)
    assert post(body, token="guess").status_code == 401
    assert post(body, token=issue_token(other, "other", "tests")).status_code == 403
    revoke_token(Token.objects.get(name="gateway"), "tests")
    assert post(body).status_code == 401
    assert not Reading.objects.exists()


def test_the_api_describes_itself_without_another_host(client, db):
    assert "https://" not in client.get("/api/v1/docs").text
    assert client.get("/static/ninja/swagger-ui-init.js").status_code == 200
    spec = client.get("/api/v1/openapi.json")
    assert "dome_temp" in spec.text
    assert "#/$defs" not in spec.text
