import pytest

from tests.casebase.plants import seeded_battery


@pytest.fixture
def seeded(db):
    return seeded_battery()


@pytest.fixture
def curator(client, engineer):
    client.force_login(engineer)
    return client


@pytest.fixture(autouse=True)
def _short_previews(monkeypatch):
    monkeypatch.setattr("casebase.preview.RECENT_BLOWS", 4)
