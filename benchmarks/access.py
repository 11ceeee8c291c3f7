"""What the guards cost a sample, and how the audit log keeps up as it grows.

python -m benchmarks.access [--entries 1000000] [--postgresql | --cpu]
"""

import argparse
import asyncio
import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from typing import Any

import django
import msgspec

from stoveops.home import prepare_home
from tests.support import programs
from tests.support.plant import SITE_FILE

SLUGS = ["test", "bf2", "bf3", "bf4"]
FIRST = datetime(2026, 1, 1, tzinfo=UTC)
APART = timedelta(minutes=2)
NEEDLE = "Rejected: gas 41%, from rl. Reason: refractory inspection 检修"
SEARCHES = {
    "no filter": "",
    "a common word": "words=approved",
    "a word in one old entry": "words=refractory",
    "a common and a rare word": "words=gas+refractory",
    "two characters in one old entry": "words=检修",
    "one battery's stove": "battery=bf2&stove=s2",
    "a stove that is in none": "stove=S9",
    "one old day": "day=2026-01-02",
    "a word in a year": "words=refractory&day=2026-01-01&until=2026-12-31",
    "a year": "day=2026-01-01&until=2026-12-31",
}
SOCKETS = 1_000
clock = time.perf_counter


def best_ms(work: Callable[[], object], rounds: int = 3) -> float:
    times = []
    for _ in range(rounds):
        start = clock()
        work()
        times.append(clock() - start)
    return 1000 * min(times)


def made_up_entries(count: int) -> Iterator[tuple[Any, ...]]:
    from django.db import connection

    chance = random.Random(0)
    detail = msgspec.json.encode({"inputs": {f"signal_{n}": 1234.5 for n in range(12)}}).decode()
    for number in range(count):
        gas, user = chance.uniform(30, 70), chance.choice(["li", "wu", "zhang", "(system)"])
        summary = NEEDLE if number == 9 else f"Approved: gas {gas:.1f}%, from expert."
        when = connection.ops.adapt_datetimefield_value(FIRST + number * APART)
        yield when, user, "approve", chance.choice(SLUGS), f"S{number % 3 + 1}", summary, detail


def audit_log(count: int, user: Any) -> None:
    from django.db import connection, transaction
    from django.db.models import Q
    from django.test import Client

    from stoveops.audit.models import AuditEntry

    with transaction.atomic(), connection.cursor() as cursor:
        cursor.executemany(
            'INSERT INTO audit_auditentry (time, "user", action, battery, stove, summary, detail)'
            " VALUES (%s, %s, %s, %s, %s, %s, %s)",
            made_up_entries(count),
        )
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE audit_auditentry")  # as autovacuum would have
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    print(f"The audit page at {count:,} entries on {connection.vendor}, ms")
    for name, query in SEARCHES.items():
        print(f"  {name:34}{best_ms(lambda query=query: client.get(f'/audit/?{query}')):7.0f}")
    scan = Q(user__icontains="refractory") | Q(action__icontains="refractory")
    scanned = AuditEntry.objects.filter(scan | Q(summary__icontains="refractory"))
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET enable_bitmapscan = off")
    print(f"  {'baseline: that word with no index':34}{best_ms(lambda: list(scanned[:50])):7.0f}")
    ms = best_ms(lambda: sum(map(len, client.get("/audit/?export").streaming_content)), rounds=1)
    print(f"Export: {1000 * count / ms:,.0f} entries a second")


def body_limit() -> None:
    """A live sample skips Django's middleware, so this is all that the guards add to it."""
    from stoveops.access.body_limit import BodyLimit

    async def nothing(*asgi: Any) -> None:
        pass

    async def many(application: Any, times: int = 10_000) -> None:
        names = ("host", "accept", "authorization", "content-type", "user-agent")
        scope = {"headers": [*((name.encode(), b"x") for name in names), (b"content-length", b"9")]}
        for _ in range(times):
            await application(scope, None, None)

    bare, guarded = (
        best_ms(lambda it=it: asyncio.run(many(it))) / 10 for it in (nothing, BodyLimit(nothing))
    )
    print(f"The body limit adds {guarded - bare:.1f} µs to a sample")


def socket_rechecks(user: Any) -> None:
    from django.test import Client

    from dashboard.live.admission import LoginPermit
    from stoveops.access.sessions import user_of_session

    permits = []
    for _ in range(SOCKETS):
        (client := Client()).force_login(user)
        permits.append(LoginPermit.of(client.session.session_key, user, "test"))
    together = best_ms(lambda: LoginPermit.still_valid(permits))
    apart = best_ms(lambda: [user_of_session(it.session_key) for it in permits], rounds=1)
    print(f"Rechecking {SOCKETS:,} logins: {together:.0f} ms; baseline, one by one: {apart:.0f} ms")


def main() -> None:
    global clock
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=200_000)
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--postgresql", action="store_true")
    way.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    asked = parser.parse_args()
    clock = time.process_time if asked.cpu else clock
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        url = ""
        if asked.postgresql:
            url = programs.new_database(stack.enter_context(programs.postgres_server()))
        os.environ |= {"STOVEOPS_HOME": home, "DATABASE_URL": url, "REDIS_URL": ""}
        os.environ["DJANGO_SETTINGS_MODULE"] = "stoveops.settings"
        prepare_home()
        django.setup()
        from django.contrib.auth.models import Group, User
        from django.core.management import call_command

        from stoveops.plant.sites import save_site

        call_command("init", verbosity=0)
        for slug in SLUGS:
            save_site(SITE_FILE.replace('slug = "test"', f'slug = "{slug}"'), "benchmark")
        user = User.objects.create_user("li")
        user.groups.add(Group.objects.get(name="operator"))
        body_limit()
        socket_rechecks(user)
        audit_log(asked.entries, user)


if __name__ == "__main__":
    main()
