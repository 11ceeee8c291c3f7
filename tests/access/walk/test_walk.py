"""Every URL, admin page and socket, as each role and as a stranger, against `routes.py`."""

import copy
import logging
import re

import pytest
from asgiref.sync import async_to_sync
from django.db import transaction
from django.urls import reverse

from stoveops.audit.models import AuditEntry
from tests.access.walk import world
from tests.access.walk.addresses import PAGE_ROUTES, SOCKET_ROUTES
from tests.access.walk.routes import API, RULES, SOCKETS
from tests.support.sockets import as_browser, is_accepted

SENT_AWAY = ("/accounts/login/", "/admin/login/", "/wall/pair/")


def test_the_table_knows_every_route():
    assert {route.name for route in PAGE_ROUTES} == set(RULES), "See tests/access/walk/routes.py"
    assert {route.name for route in SOCKET_ROUTES} == set(SOCKETS)


def test_only_the_api_takes_a_post_from_another_site():
    assert {it.name for it in PAGE_ROUTES if getattr(it.view, "csrf_exempt", False)} <= set(API)


@pytest.mark.one_database
def test_each_visitor_gets_what_the_table_gives_and_no_more(transactional_db, caplog):
    caplog.set_level(logging.ERROR, "django.request")  # each refusal is a warning
    ids, visitors = world.build()
    faults = []
    for visitor in visitors:
        for route in SOCKET_ROUTES:
            faults += socket_faults(visitor, route)
        for route in PAGE_ROUTES:
            if re.match(visitor.only, route.address()):
                faults += page_faults(visitor, route, ids)
    assert not faults, "\n".join(faults)


def socket_faults(visitor, route):
    headers = as_browser(visitor.client)
    headers["authorization"] = visitor.client.defaults.get("HTTP_AUTHORIZATION", "")
    accepted = async_to_sync(is_accepted)(route.address(), **headers)
    if accepted != bool(SOCKETS.get(route.name, set()) & visitor.here):
        yield f"{visitor.name} is {'let into' if accepted else 'kept from'} {route.address()}"


def page_faults(visitor, route, ids):
    if not (rule := RULES.get(route.name)):
        return  # the test above names it
    address = route.address(ids[rule.row] if rule.row else 0)
    named = "/test/" in f"{address}/"
    holds = visitor.holds(about_battery=named or rule.row or rule.shows_battery)
    asked = {"GET": rule.get, "POST": rule.post}
    if not named and any(it.name == route.name and "slug" in it.regex for it in PAGE_ROUTES):
        del asked["POST"]  # this short form of the address is about the visitor's own battery
    for method, who in asked.items():
        if who is None and visitor.name != "neighbour":  # one is enough to show it is harmless
            continue
        response, text, changed = visit(visitor.client, method, address, rule.data)
        said = f"{visitor.name}: {method} {address} ({route.name}) gave {response.status_code}"
        if who and is_refusal(response, route) == (who in holds):
            yield f"{said}, but it is for {who}"
        if response.status_code >= 500:
            yield said
        if changed and (method == "GET" or who not in holds):
            yield f"{said}, and changed something"
        if not visitor.here and (leak := leak_in(text, address, ids)):
            yield f"{said}, and showed {leak}"


def visit(client, method, address, data):
    """Gives the response, its text, and whether it was audited. Then it takes the visit back."""
    cookies, entries = copy.deepcopy(client.cookies), AuditEntry.objects.count()
    client.raise_request_exception = False
    with transaction.atomic():
        response = client.post(address, data) if method == "POST" else client.get(address)
        text = response.getvalue().decode(errors="replace") + response.get("Location", "")
        changed = AuditEntry.objects.count() != entries
        transaction.set_rollback(True)
    client.cookies = cookies
    return response, text, changed


def is_refusal(response, route):
    led_to = response.get("Location", "")
    if led_to == "/admin/":  # as admin answers for a row that it does not show
        return route.name != "admin:login"
    sent_away = led_to.startswith(SENT_AWAY) and led_to != reverse("login")  # as a logout does
    return sent_away or response.status_code in (401, 403, 404, 405)


def leak_in(text, address, ids):
    signs = [world.PRIVATE, "/test/", 'battery="test"', f"/alarms/{ids['alarm']}/"]
    return next((sign for sign in signs if sign in text and sign not in f"{address}/"), None)
