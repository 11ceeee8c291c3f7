import pytest

from tests.support.worked import Clock, at


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """13:00 in the plant: the last hour of the early shift."""
    return Clock(monkeypatch, at(12))
