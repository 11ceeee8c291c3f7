import pytest
from asgiref.sync import async_to_sync

from stoveops.access.tokens import issue_token
from tests.historian.files import parse_standard
from tests.transfer.plant import cycles, import_text, stored

API = "/api/v1/batteries/test/export"


@pytest.fixture
def bearer(battery, tmp_path):
    import_text(tmp_path, cycles(2))
    return {"Authorization": f"Bearer {issue_token(battery, 'tests', 'tests')}"}


def test_the_api_streams_a_period(async_client, bearer):
    async def download():
        response = await async_client.get(f"{API}/readings?start=2026-03-14T09:00", headers=bearer)
        return [piece async for piece in response.streaming_content]

    pieces = async_to_sync(download)()
    assert len(pieces) > 2
    assert parse_standard(b"".join(pieces).decode()) == stored("--start", "2026-03-14T09:00")


def test_the_api_refuses_clearly(client, bearer):
    assert client.get(f"{API}/readings").status_code == 401
    assert client.get("/api/v1/batteries/other/export/cycles", headers=bearer).status_code == 403
    refusal = client.get(f"{API}/cycles?format=parquet", headers=bearer)
    assert (refusal.status_code, "Only readings" in refusal.text) == (422, True)


def test_the_page_explains_a_backward_period(client, battery, operator):
    client.force_login(operator)
    period = {"start": "2026-03-15T00:00", "end": "2026-03-14T00:00"}
    page = client.get("/history/test/export/", {"subject": "cycles", "format": "csv", **period})
    assert (page.status_code, "must be after the start" in page.text) == (400, True)
