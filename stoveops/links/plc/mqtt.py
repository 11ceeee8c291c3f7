"""Serve the simulated PLC through an MQTT broker."""

import asyncio
import socket
import ssl
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import aiomqtt

from stoveops.links.payloads import decode_payload, encode_payload, pick
from stoveops.links.plc.layout import wire_value
from stoveops.links.plc.program import Plc
from stoveops.links.settings import MqttSettings
from stoveops.links.tags import is_written, signal_of

RECONNECT_SECONDS = 0.2


@asynccontextmanager
async def serve_mqtt(plc: Plc, link: MqttSettings) -> AsyncIterator[None]:
    serving = asyncio.create_task(_serve(plc, link))
    try:
        yield
    finally:
        serving.cancel()
        await asyncio.wait([serving])


async def _serve(plc: Plc, link: MqttSettings) -> None:
    while True:
        client = aiomqtt.Client(
            link.host,
            link.broker_port,
            username=link.user,
            password=link.password.reveal() if link.password else None,
            tls_context=ssl.create_default_context(cafile=link.ca_certificate),
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )
        with suppress(aiomqtt.MqttError):
            async with client:
                await _converse(client, plc, link)
        await asyncio.sleep(RECONNECT_SECONDS)


async def _converse(client: aiomqtt.Client, plc: Plc, link: MqttSettings) -> None:
    topics = {tag.topic for name, tag in link.tags.items() if is_written(name)}
    await client.subscribe([(topic, 0) for topic in topics])
    while True:
        await _publish(client, plc, link)
        with suppress(TimeoutError):
            async with asyncio.timeout(link.heartbeat_seconds):
                _take(await anext(client.messages), plc, link)


async def _publish(client: aiomqtt.Client, plc: Plc, link: MqttSettings) -> None:
    image = plc.image()
    now = datetime.now(UTC).isoformat()
    messages: dict[str, dict[str | None, Any]] = defaultdict(lambda: {link.time_field: now})
    for name, tag in link.tags.items():
        if not is_written(name):
            value = wire_value(image.get(name))
            messages[tag.topic][tag.field] = "Bad" if value is None else value
    for topic, values in messages.items():
        await client.publish(topic, encode_payload(values), retain=True)


def _take(message: aiomqtt.Message, plc: Plc, link: MqttSettings) -> None:
    try:
        document = decode_payload(message.payload)
    except ValueError:
        document = None
    values = {
        name: pick(document, tag.field or "")
        for name, tag in link.tags.items()
        if tag.topic == message.topic.value
    }
    typed = all(
        type(value) in ((int, float) if signal_of(name) else (int,))
        for name, value in values.items()
    )
    if typed and not message.retain:
        plc.write(values)
    else:
        plc.report(f"Ignored a retained or malformed message on {message.topic}.")
