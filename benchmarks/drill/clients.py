"""The site's users, who know it only through HTTP and its sockets. Each runs on a thread."""

import json
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import cycle
from random import Random
from threading import Event
from typing import Any

import httpx
import msgspec
from django.urls import reverse
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from benchmarks.drill.checks import LINKED
from benchmarks.drill.evidence import Evidence, Frame, Message, Offer, Post, Record
from benchmarks.drill.plant import domes_of, nudge, target_of
from stoveops.plant.models import Stove
from stoveops.process.advice import Valves
from stoveops.process.samples import to_ms
from stoveops.process.signals import Sample
from stoveops.simulator.battery import SimulatedBattery

PATIENCE_SECONDS = 60
RETRY_SECONDS = 0.5
REPEATED_SHARE = 0.2  # of posts, which go to both web servers at once
MOST_THOUGHT_PERIODS = 3  # so that some answers come in the midst of a fault
STOVE_CARD = re.compile(r'class="([^"]*)"[^>]* data-stove=')


@dataclass
class Room:
    """What the clients share."""

    evidence: Evidence
    hosts: list[str]
    stopped: Event = field(default_factory=Event)
    panels: dict[str, Any] = field(default_factory=dict)  # each battery's latest message
    shown_ms: dict[str, int] = field(default_factory=dict)  # the newest live time on each socket


def record_of(slug: str, sample: Sample) -> Record:
    return Record(slug, to_ms(sample.time), domes_of(sample))


def at_once(send: Callable[[str], int | None], hosts: list[str]) -> list[int | None]:
    with ThreadPoolExecutor() as threads:
        return list(threads.map(send, hosts))


class Feeder:
    """A gateway that posts to each web server in turn, and keeps a sample until it is stored."""

    def __init__(self, room: Room, plant: SimulatedBattery, token: str, seed: int) -> None:
        self.room, self.plant, self.chance = room, plant, Random(seed)
        self.slug = plant.site.battery.slug
        self.http = _client(Authorization=f"Bearer {token}")
        self.unsent: list[Sample] = []

    def run(self) -> None:
        evidence, turns = self.room.evidence, cycle(self.room.hosts)
        while not self.room.stopped.wait(evidence.period - time.time() % evidence.period):
            self._measure()
            repeated = self.chance.random() < REPEATED_SHARE
            if 200 in at_once(self._post, self.room.hosts if repeated else [next(turns)]):
                evidence.acknowledged.update(record_of(self.slug, it) for it in self.unsent)
                self.unsent = []

    def _measure(self) -> None:
        for name, stove in self.room.panels.get(self.slug, {}).get("stoves", {}).items():
            if stove["decision"]:  # the operator moves the valve by hand
                self.plant.move(name, Valves(**stove["decision"]["target"]))
        sample = self.plant.step()
        nudge(self.plant, sample, self.chance)
        sample.time = datetime.now(UTC)
        self.unsent.append(sample)
        self.room.evidence.sent.add(record_of(self.slug, sample))

    def _post(self, host: str) -> int | None:
        url, start = f"http://{host}/api/v1/batteries/{self.slug}/samples", time.time()
        try:
            status = self.http.post(url, content=msgspec.json.encode(self.unsent)).status_code
        except httpx.TimeoutException:
            status = 0
        except httpx.TransportError:  # that web server is dead
            return None
        self.room.evidence.posts.append(Post(start, time.time() - start, status))
        return status


class Supervisor:
    """Approves whatever was last shown, however old, and starts `auto` only when told to."""

    def __init__(self, room: Room, name: str, password: str, seed: int) -> None:
        self.room, self.chance, self.http = room, Random(seed), _client()
        login = f"http://{room.hosts[0]}{reverse('login')}"
        self.http.get(login)
        assert self._post(login, username=name, password=password) == 302, "the login failed"

    @property
    def cookie(self) -> str:
        return "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())

    def run(self) -> None:
        most_thought = MOST_THOUGHT_PERIODS * self.room.evidence.period
        while not self.room.stopped.wait(self.chance.uniform(0, most_thought)):
            for slug, panel in list(self.room.panels.items()):
                for stove in panel["stoves"].values():
                    if offer := stove["recommendation"]:
                        self._approve(slug, offer["id"])

    def start_auto(self, stove: Stove) -> bool:
        self.room.evidence.auto_asked.append(time.time())
        url = f"http://{self.room.hosts[0]}{reverse('room:start_auto', args=[LINKED, stove.pk])}"
        limits = stove.battery.site.limits
        names = ("gas_low", "gas_high", "air_low", "air_high")
        envelope = dict(zip(names, (*limits.gas_valve, *limits.air_valve), strict=True))
        return self._post(url, minutes=240, **envelope) == 200

    def _approve(self, slug: str, key: int) -> None:
        path = reverse("room:approve", args=[slug, key])
        statuses = at_once(lambda host: self._post(f"http://{host}{path}"), self.room.hosts)
        self.room.evidence.decided += [key] * statuses.count(200)

    def _post(self, url: str, **form: Any) -> int | None:
        form["csrfmiddlewaretoken"] = self.http.cookies["csrftoken"]
        with suppress(httpx.TransportError):
            return self.http.post(url, data=form).status_code
        return None


def _client(**headers: str) -> httpx.Client:
    # No TLS is spoken, and loading the certificates is slow.
    return httpx.Client(headers=headers, timeout=PATIENCE_SECONDS, trust_env=False, verify=False)


def follow_feed(room: Room, host: str, slug: str, token: str) -> None:
    name = f"advice {host} {slug}"
    room.shown_ms[name] = 0
    for arrived, panel in _listen(room, host, f"{slug}/", Authorization=f"Bearer {token}"):
        stoves, live = panel["stoves"].values(), panel["fresh_seconds"] > 0
        samples = [record_of(slug, it) for it in msgspec.convert(panel["samples"], list[Sample])]
        in_auto = any(stove["mode"] == "auto" for stove in stoves)
        advisers = {name for it in stoves if it["finding"] for name in it["finding"]["advice"]}
        heading = (arrived, host, slug, panel["sequence"], panel["time_ms"])
        room.evidence.messages.append(Message(*heading, live, samples, in_auto, advisers))
        for offer in filter(None, (stove["recommendation"] for stove in stoves)):
            room.evidence.offered.add(Offer(offer["id"], target_of(Valves(**offer["target"]))))
        if panel["sequence"] > room.panels.get(slug, {}).get("sequence", -1):
            room.panels[slug] = panel
        if live and advisers:
            room.shown_ms[name] = panel["time_ms"]


def follow_screen(room: Room, host: str, cookie: str) -> None:
    name, headers = f"screens {host}", {"Cookie": cookie, "Origin": f"http://{host}"}
    room.shown_ms[name] = 0
    for arrived, frame in _listen(room, host, f"{LINKED}/screen/?supervises=1", **headers):
        live = any("stale" not in card.split() for card in STOVE_CARD.findall(frame["html"]))
        room.evidence.frames.append(Frame(arrived, host, frame["trend"]["until"], live))
        if live:
            room.shown_ms[name] = frame["trend"]["until"]


def _listen(room: Room, host: str, path: str, **headers: str) -> Iterator[tuple[float, Any]]:
    """Each message with the time of its arrival. It reconnects only when the socket closes."""
    url = f"ws://{host}/ws/batteries/{path}"
    while not room.stopped.wait(RETRY_SECONDS):
        with (
            suppress(OSError, WebSocketException),
            connect(url, additional_headers=headers, proxy=None, max_size=None) as socket,
        ):
            while not room.stopped.is_set():
                with suppress(TimeoutError):
                    text = socket.recv(RETRY_SECONDS)
                    yield time.time(), json.loads(text)
