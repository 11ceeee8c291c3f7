"""MQTT with JSON payloads."""

import asyncio
import socket
import ssl
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime
from time import monotonic

import aiomqtt
from msgspec import Struct
from msgspec.structs import replace

from stoveops.links.base import TIMEOUTS_TO_CONNECT, Link, LinkError, Raw, Scan
from stoveops.links.payloads import decode_payload, encode_payload, extract
from stoveops.links.settings import MqttSettings
from stoveops.process.advice import say
from stoveops.process.site import Site

KEEPALIVE_SECONDS = 5
MAX_QUEUED_MESSAGES = 1_000


class Heard(Struct, frozen=True):
    raw: Raw
    arrived: datetime
    at: float  # on the monotonic clock


class MqttLink(Link[MqttSettings]):
    """Keeps each tag's latest message. A read judges them by their age."""

    def __init__(self, settings: MqttSettings, site: Site) -> None:
        super().__init__(settings, site)
        self._exit = AsyncExitStack()
        self._topics: dict[str, list[str]] = {}
        for name, tag in self.read_tags.items():
            self._topics.setdefault(tag.topic, []).append(name)
        self._heard: dict[str, Heard] = {}
        self._live_topics: set[str] = set()
        self._news = asyncio.Event()
        self._first_poll = True

    async def _open(self) -> None:
        link = self.settings
        # A clean session, and no reconnecting: nothing is kept to be delivered later.
        self._client = aiomqtt.Client(
            link.host,
            link.broker_port,
            username=link.user,
            password=link.password.reveal() if link.password else None,
            tls_context=self._tls() if link.tls else None,
            clean_session=True,
            keepalive=KEEPALIVE_SECONDS,
            timeout=link.timeout_seconds * (TIMEOUTS_TO_CONNECT + 1),  # ours comes first
            max_queued_incoming_messages=MAX_QUEUED_MESSAGES,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )
        # Shielded, because the library leaves the socket open when connecting is given up.
        connecting = asyncio.create_task(self._client.__aenter__())
        self._exit.callback(connecting.add_done_callback, self._hang_up)
        await asyncio.shield(connecting)
        self._exit.push_async_exit(self._client)
        self._listener = asyncio.create_task(self._listen())
        self._exit.callback(self._listener.cancel)
        granted = await self._client.subscribe([(topic, 0) for topic in self._topics])
        for topic, code in zip(self._topics, granted, strict=True):
            if getattr(code, "is_failure", False):
                self._hear(self._topics[topic], Raw(problem=say("the broker refuses this topic")))

    def _hang_up(self, connecting: asyncio.Task[aiomqtt.Client]) -> None:
        if not connecting.cancelled():
            connecting.exception()  # already told as a time-out, so asyncio need not log it
            self._client._client.disconnect()

    def _tls(self) -> ssl.SSLContext:
        link = self.settings
        try:
            context = ssl.create_default_context(cafile=link.ca_certificate)
            if link.certificate:
                # With no password at all, OpenSSL would ask for one on the terminal.
                password = link.private_key_password.reveal() if link.private_key_password else ""
                context.load_cert_chain(link.certificate, link.private_key, password)
        except OSError as error:
            why = say("cannot load the TLS certificates or key: {why}", why=str(error))
            raise LinkError(why) from None
        return context

    async def _close(self) -> None:
        await self._exit.aclose()

    async def _listen(self) -> None:
        with suppress(aiomqtt.MqttError):
            async for message in self._client.messages:
                self._receive(message)
        self._news.set()

    def _receive(self, message: aiomqtt.Message) -> None:
        names = self._topics.get(message.topic.value, [])
        if not message.retain:
            self._live_topics.add(message.topic.value)
        self._news.set()
        try:
            document = decode_payload(message.payload)
        except ValueError as error:
            self._hear(names, Raw(problem=error.args[0]))
            return
        for name in names:
            raw = extract(document, self.read_tags[name], self.settings.time_field, self.site.zone)
            if raw and message.retain and raw.time is None:
                raw = replace(raw, problem=say("a retained message without a time"))
            if raw:
                self._hear([name], raw)

    def _hear(self, names: list[str], raw: Raw) -> None:
        self._heard |= dict.fromkeys(names, Heard(raw, datetime.now(UTC), monotonic()))

    async def poll(self) -> Scan:
        """Wait for news, so that a publisher with our own period is not read twice, then missed."""
        period = self.site.battery.sample_seconds
        with suppress(TimeoutError):
            if self._first_poll:
                async with asyncio.timeout(period + self.settings.timeout_seconds):
                    while len(self._live_topics) < len(self._topics) and not self._listener.done():
                        self._news.clear()
                        await self._news.wait()
            else:
                async with asyncio.timeout(min(period / 3, self.settings.timeout_seconds)):
                    await self._news.wait()
        self._first_poll = False
        self._news.clear()
        return await self.read()

    async def _read(self) -> Scan:
        self._require_connection()
        if not self._heard:
            raise LinkError(say("connected to the broker, but no message has a tag"))
        silence = monotonic() - max(heard.at for heard in self._heard.values())
        if silence > self.site.stale_seconds:
            raise LinkError(say("connected to the broker, but the messages have stopped"))
        now = datetime.now(UTC)
        tags = {name: self._judge(name, now) for name in self.read_tags}
        times = [raw.time for raw in tags.values() if raw.time and not raw.problem]
        return Scan(max(times, default=now), tags)

    def _judge(self, name: str, now: datetime) -> Raw:
        if (heard := self._heard.get(name)) is None:
            return Raw(problem=say("no message has this tag"))
        raw = replace(heard.raw, time=heard.raw.time or heard.arrived)
        assert raw.time
        age = (now - raw.time).total_seconds()
        limit = self.read_tags[name].max_age_seconds or self.site.stale_seconds
        if not raw.problem and max(age, monotonic() - heard.at) > limit:
            return replace(raw, problem=say("stale, or the source's clock is behind"))
        if not raw.problem and -age > self.site.stale_seconds:
            return replace(raw, problem=say("the source's clock is ahead"))
        return raw

    async def _write(self, raw: dict[str, float]) -> None:
        self._require_connection()
        tags = self.settings.tags
        payload = encode_payload({tags[name].field: value for name, value in raw.items()})
        # At most once, and not retained. The PLC's `ack` says whether it arrived.
        await self._client.publish(tags[next(iter(raw))].topic, payload, qos=0, retain=False)

    def _require_connection(self) -> None:
        if self._listener.done():
            raise LinkError(say("the connection to the broker is lost"))
