from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from stoveops.control.desk import Desk
from stoveops.control.intake import receive
from stoveops.control.models import LinkStatus
from tests.support.shift import stretch, upset


class Room:
    """The test battery on a clock that moves only when told to, and a client to read its pages."""

    def __init__(self, battery, client):
        self.battery, self.client = battery, client
        self.now = datetime(2026, 3, 14, 8, tzinfo=UTC)

    def feed(self, seconds=120, **options):
        self.wait(seconds)
        receive(self.battery, stretch(self.now, seconds, **options))

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def recommend(self):
        self.wait(600)
        receive(self.battery, upset(self.now))
        return self.control.recommendation

    def link(self, **status):
        LinkStatus.objects.update_or_create(battery=self.battery, defaults=status)

    @property
    def control(self):
        return Desk.load(self.battery.pk).controls["S1"]

    def html(self, path="/"):
        response = self.client.get(path)
        assert response.status_code == 200
        return response.text

    def text(self, path="/"):
        """The words of the page's live part."""
        live = self.html(path).split('<div id="live"')[1].split('<form id="act"')[0]
        return " ".join(strip_tags(live.partition(">")[2]).split())


@pytest.fixture
def room(battery, client, operator, monkeypatch):
    room = Room(battery, client)
    monkeypatch.setattr(timezone, "now", lambda: room.now)
    client.force_login(operator)
    return room
