import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from stoveops.alarms import notices
from stoveops.alarms.models import Notice
from stoveops.control.intake import receive
from stoveops.process.errors import InputError
from tests.support.shift import stretch


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.send_header("Location", "/moved")
        self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()


@pytest.fixture
def webhook(settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.posts, server.status = [], 204
        settings.ALARM_WEBHOOK = f"http://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_an_alarm_is_sent_once_on_each_channel_and_not_by_the_tick(
    room, webhook, settings, mailoutbox
):
    settings.ALARM_EMAILS = ["shift@example.com"]
    room.heat()
    assert not (webhook.posts or mailoutbox)
    for channel in notices.channels() * 2:
        notices.send_due(channel)
    [post], [mail] = webhook.posts, mailoutbox
    assert (post["kind"], post["stove"], post["priority"]) == ("dome", "S1", "high")
    assert mail.subject == "[high] Test furnace: S1 Dome temperature high"
    assert "limit of 1400 °C" in mail.body


@pytest.mark.parametrize("status", [503, 302])
def test_a_failed_notice_is_shown_and_tried_again(hot, webhook, client, operator, status):
    webhook.status = status
    notices.send_due("webhook")
    notices.send_due("webhook")
    client.force_login(operator)
    assert f"not getting through: HTTP Error {status}" in client.get("/alarms/").text
    webhook.status, hot.now = 204, hot.now + notices.RETRY_AFTER
    notices.send_due("webhook")
    assert len(webhook.posts) == 2
    assert not Notice.objects.get().error


def test_alarms_below_the_chosen_priority_or_from_old_readings_are_not_sent(
    room, webhook, settings
):
    room.now += timedelta(hours=3)
    receive(room.battery, stretch(room.now - timedelta(hours=2), 30, dome_temp=1410))
    room.feed(60, gas_pressure=None)
    assert {"S1 Dome temperature high", "S1 Sensor fault: Gas pressure"} <= set(room.announced)
    settings.ALARM_PRIORITY = "High"
    notices.send_due("webhook")
    assert webhook.posts == []


@pytest.mark.parametrize("setting", ["ALARM_PRIORITY", "ALARM_WEBHOOK"])
def test_a_wrong_setting_is_named(settings, setting):
    setattr(settings, setting, "urgent")
    with pytest.raises(InputError, match=setting):
        notices.channels()
