"""A request for each route in the access walk's table, which a test keeps complete."""

import copy
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

import msgspec
from asgiref.sync import async_to_sync
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client

from benchmarks.interfaces.clock import NOW
from benchmarks.interfaces.questions import DOWNLOADS, QUERIES
from benchmarks.interfaces.timing import Interface
from dashboard.room.consumer import ScreenConsumer
from dashboard.wall.views import COOKIE
from stoveops.access.tokens import issue_token
from stoveops.displays.keys import add_display
from stoveops.plant.models import Battery
from stoveops.plant.readings import load_samples
from stoveops.process.signals import Sample
from tests.access.walk import routes
from tests.access.walk.addresses import PAGE_ROUTES, SOCKET_ROUTES
from tests.access.walk.rows import ROWS
from tests.support.sockets import as_browser, leave, open_socket

BROWSER = {"host": "localhost", "accept-encoding": "gzip"}


class Visits:
    """As a supervisor and engineer of one battery, since that adds to most queries."""

    def __init__(self, battery: Battery) -> None:
        self.battery, root = battery, User.objects.get(username="root")
        self.person, superuser, wall = (Client(headers=BROWSER) for _ in range(3))
        self.person.force_login(User.objects.get(username="li"))
        superuser.force_login(root)
        wall.cookies[COOKIE] = add_display(battery, "Wall", root)
        bearer = {"authorization": f"Bearer {issue_token(battery, 'gateway', root)}"}
        self.others = dict.fromkeys([routes.ROOT, routes.CHIEF], superuser) | {routes.DISPLAY: wall}
        gateway = Client(headers=BROWSER | bearer)
        self.others |= dict.fromkeys([routes.TOKEN, routes.WRITING_TOKEN], gateway)

    def requests(self) -> Iterator[Interface]:
        """A new site has no row yet for some routes, and those are left out."""
        assert {*QUERIES, *DOWNLOADS} <= {*routes.RULES}, "a route has been renamed"
        newest = {name: rows.order_by("pk").last() for name, rows in ROWS.items()}
        for route in PAGE_ROUTES:
            rule = routes.RULES[route.name]
            who, row = rule.get or rule.post, newest.get(rule.row)
            if who == routes.NOBODY or (rule.row and not row):
                continue
            client = self.others.get(who, self.person)
            address, label = (route.address(it, self.battery.slug) for it in (row and row.pk, "N"))
            if not rule.get:
                body = self._sample() if who == routes.WRITING_TOKEN else {"data": rule.data}
                yield Interface("actions", f"POST {label}", partial(_post, client, address, body))
                continue
            part = "downloads" if route.name in DOWNLOADS else "reads"
            for query in DOWNLOADS.get(route.name) or ["", *QUERIES.get(route.name, [])]:
                query = query and f"?{query}"
                yield Interface(part, label + query, partial(_get, client, address + query))

    def other_stoves(self) -> Iterator[Interface]:
        """A stove's page differs with its phase."""
        for name in list(self.battery.stoves_by_name)[1:]:
            address = f"/batteries/{self.battery.slug}/stoves/{name}/"
            yield Interface("reads", address, partial(_get, self.person, address))

    def sockets(self) -> Iterator[Interface]:
        for route in SOCKET_ROUTES:
            address = route.address(slug=self.battery.slug)
            framed = issubclass(route.view.consumer_class, ScreenConsumer)
            for who in sorted(routes.SOCKETS[route.name] - {routes.NOBODY}):
                client = self.others.get(who, self.person)
                token = client.defaults.get("HTTP_AUTHORIZATION")
                headers = {"authorization": token} if token else as_browser(client)
                listen = partial(async_to_sync(_listen), address, headers, framed)
                yield Interface("sockets", f"{address} as a {who}", listen)

    def _sample(self) -> dict[str, Any]:
        [last] = load_samples(self.battery, self.battery.latest_ms, self.battery.latest_ms)
        following = Sample(NOW + timedelta(seconds=3), last.readings)
        return {"data": msgspec.json.encode(following), "content_type": "application/json"}


def _get(client: Client, address: str) -> str:
    response = client.get(address)
    assert response.status_code < 400, f"{address} gave {response.status_code}"
    size = f"{len(response.getvalue()) / 1000:.0f} kB"
    return size if response.status_code == 200 else f"status {response.status_code}"


def _post(client: Client, address: str, body: dict[str, Any]) -> str:
    """Taken back, so its commit is not timed."""
    cookies = copy.deepcopy(client.cookies)
    with transaction.atomic():
        response = client.post(address, **body)
        transaction.set_rollback(True)
    client.cookies = cookies
    return f"status {response.status_code}"


async def _listen(address: str, headers: dict[str, str], framed: bool) -> str:
    socket, accepted = await open_socket(address, **headers)
    assert accepted, address
    if framed:
        await socket.receive_output(30)
    await leave(socket)
    return "to its first frame" if framed else ""
