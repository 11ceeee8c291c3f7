import json
import threading

import msgspec
import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from django.utils import timezone

from dashboard.api import express, samples
from stoveops.access.tokens import issue_token
from stoveops.plant.models import Reading
from tests.support.plant import sample

pytestmark = pytest.mark.django_db(transaction=True)


async def ordinary(scope, receive, send):
    raise AssertionError("A live sample went the ordinary way.")


@async_to_sync
async def post(token, body):
    headers = [
        (b"host", b"localhost"),
        (b"authorization", f"Bearer {token}".encode()),
        (b"content-length", str(len(body)).encode()),
    ]
    path = "/api/v1/batteries/test/samples"
    scope = {"type": "http", "method": "POST", "path": path, "headers": headers}
    server = ApplicationCommunicator(express.ExpressHandler(ordinary), scope)
    await server.send_input({"type": "http.request", "body": body})
    start, answer = await server.receive_output(60), await server.receive_output(60)
    return start["status"], json.loads(answer["body"]), dict(start["headers"])


def test_the_short_way_checks_the_token_and_the_sample(battery):
    token, body = (
        issue_token(battery, "gateway", "tests"),
        msgspec.json.encode(sample(timezone.now())),
    )
    assert post("so_unknown", body)[0] == 401
    assert post(token, b"{")[0] == 422
    assert not Reading.objects.exists()
    assert post(token, body)[:2] == (200, {"samples": 1, "new": 1, "conflicts": 0})
    assert Reading.objects.exists()


def test_a_sender_is_told_to_try_again_when_the_database_hangs(battery, monkeypatch):
    freed = threading.Event()

    def hang(request, slug):
        freed.wait(60)
        raise samples.InputError("Too late.")

    monkeypatch.setattr(express, "PATIENCE_SECONDS", 0.3)
    monkeypatch.setattr(samples, "battery_of", hang)
    status, body, headers = post(issue_token(battery, "gateway", "tests"), b"[]")
    freed.set()
    assert (status, headers[b"Retry-After"]) == (503, b"3")
    assert "database" in body["detail"]
