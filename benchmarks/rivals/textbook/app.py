import json
import os
from datetime import datetime
from functools import cache
from typing import Any

import msgspec
from asgiref.sync import async_to_sync
from celery import Celery
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.layers import get_channel_layer
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.http import HttpRequest, JsonResponse
from django.urls import path

http = get_asgi_application()

from inference.models import ModelVersion  # noqa: E402
from inference.policy.card import WINDOW, PolicyCard  # noqa: E402
from inference.policy.runtime import Policy, session  # noqa: E402
from stoveops.plant.models import Reading, Stove  # noqa: E402
from stoveops.process.history import PHASE_CODES  # noqa: E402

celery = Celery(broker=os.environ["REDIS_URL"])

INPUTS = ["gas_pressure", "air_pressure", "air_valve", "gas_valve", "dome_temp"]


@cache
def policy() -> tuple[Policy, int]:
    """The product's own network, and how many inputs it has. Only its time matters here."""
    stored = ModelVersion.objects.filter(kind="policy", active=True)[0]
    onnx = bytes(stored.onnx)
    width = session(onnx).get_inputs()[0].shape[-1]
    return Policy(msgspec.convert(stored.card, PolicyCard), onnx), width


@celery.task
def take_reading(slug: str, time: str, reading: dict[str, Any]) -> None:
    stove = Stove.objects.get(battery__slug=slug, name=reading["stove"])
    Reading.objects.create(
        stove=stove,
        time_ms=datetime.fromisoformat(time).timestamp() * 1000,
        phase=PHASE_CODES[reading["phase"]],
        **{name: reading[name] for name in reading.keys() - {"stove", "phase", "bad"}},
    )
    network, width = policy()
    window = Reading.objects.filter(stove=stove).order_by("-time_ms")[:WINDOW]
    records = [[getattr(row, name) for name in (INPUTS * width)[:width]] for row in window]
    action = network.judge(records[::-1]).action
    text = json.dumps({"time": time, "reading": reading, "action": action})
    async_to_sync(get_channel_layer().group_send)(slug, {"type": "push", "text": text})


def post_sample(request: HttpRequest, slug: str) -> JsonResponse:
    sample = json.loads(request.body)
    for reading in sample["readings"]:
        take_reading.delay(slug, sample["time"], reading)
    return JsonResponse({})


class Consumer(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        self.groups = [self.scope["url_route"]["kwargs"]["slug"]]
        await self.channel_layer.group_add(self.groups[0], self.channel_name)
        await self.accept()

    async def push(self, event: dict[str, str]) -> None:
        await self.send(event["text"])


urlpatterns = [path("api/v1/batteries/<slug>/samples", post_sample)]
application = ProtocolTypeRouter(
    {"http": http, "websocket": URLRouter([path("ws/batteries/<slug>/", Consumer.as_asgi())])}
)
