"""The supervisors' pages with a year of records, and the comparison beside one from raw rows.

`python -m benchmarks.shifts [--database sqlite]`
"""

import argparse
from datetime import timedelta
from typing import Any

from benchmarks.history import on_new_site, timed
from benchmarks.trends import median_ms

DAYS = 365
RAW_HOURS = 49  # of simulated readings and advice. Earlier days repeat one of theirs, summarised.
PAGES = {
    "Queue": "/queue/",
    "Handover": "/handover/",
    "Search of the log, no match": "/batteries/demo/handover/search/?words=refractory",
    "Shift report": "/reports/?day={yesterday}&shift=1",
    "Daily report": "/reports/?day={yesterday}&shift=0",
    "Comparison, 24 hours": "/comparison/",
    "Comparison, 7 days": "/comparison/?days=7",
    "Comparison, a year": "/comparison/?days=365",
}


def repeat(rows: Any, *times: str, **renewed: str) -> None:
    """Copy rows to each earlier day. `renewed` gives SQL for other columns; %(n)s is the day."""
    from django.db import connection

    meta = rows.model._meta
    columns = [it.column for it in meta.concrete_fields if it.column != "id"]
    changed = {name: f"{name} - CAST(%(n)s AS BIGINT) * 86400000" for name in times} | renewed
    source, values = rows.order_by().query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE one_day AS {source}", values)
        cursor.executemany(
            f"""INSERT INTO {meta.db_table} ({", ".join(f'"{it}"' for it in columns)})
            SELECT {", ".join(changed.get(it, f'"{it}"') for it in columns)} FROM one_day
            WHERE TRUE ON CONFLICT DO NOTHING""",
            [{"n": number} for number in range(1, DAYS)],
        )
        cursor.execute("DROP TABLE one_day")


def fill_advice(battery: Any, history: Any) -> None:
    """Seeded wishes that each last half a minute."""
    import numpy as np

    from stoveops.control.loop.orders import CONTROLLERS
    from stoveops.control.models import AdviceRecord
    from stoveops.process.history import PHASE_CODES
    from stoveops.process.signals import Phase

    chance = np.random.default_rng(0)
    for name, own in history.items():
        burning = own.phase == PHASE_CODES[Phase.ON_GAS]
        moves = chance.integers(-1, 2, (len(own.time) // 10 + 1, len(CONTROLLERS))).repeat(10, 0)
        wanted = own["gas_valve"][burning, None] + moves[: burning.sum()]
        alike = {"stove": battery.stoves_by_name[name], "mode": "advisory", "suspect": 0}
        AdviceRecord.objects.bulk_create(
            AdviceRecord(
                time_ms=round(1000 * at), **alike, **dict(zip(CONTROLLERS, row, strict=True))
            )
            for at, row in zip(own.time[burning].tolist(), wanted.tolist(), strict=True)
        )


def fill_records(battery: Any, user: Any, day: range) -> None:
    """Each day: a recommendation and an audit entry a minute, 144 alarms, and 24 notes."""
    from django.db import connection

    from stoveops.alarms import journal
    from stoveops.alarms.catalogue import Kind, Point
    from stoveops.alarms.life_cycle import Change
    from stoveops.alarms.models import AlarmEvent
    from stoveops.audit.models import AuditEntry
    from stoveops.control.models import Recommendation
    from stoveops.process.samples import from_ms
    from stoveops.shifts.models import LogEntry

    stove, blank = battery.stoves_by_name["S1"], {"reason": {}, "inputs": {}, "versions": {}}
    Recommendation.objects.bulk_create(
        Recommendation(stove=stove, time_ms=ms, expires_at=from_ms(ms), status="expired", **blank)
        for ms in day[::60_000]
    )
    AuditEntry.objects.bulk_create(
        AuditEntry(time=from_ms(ms), action="approve", battery=battery.slug) for ms in day[::60_000]
    )
    LogEntry.objects.bulk_create(
        LogEntry(None, battery.pk, "note", ms, ms, str(user), text="All is well. " * 9, key=ms)
        for ms in day[::3_600_000]
    )
    alarm = journal.locked(battery, Point(Kind.RICH, "S1"))
    for ms in day[::600_000]:
        journal.apply(alarm, Change.RAISED, time_ms=ms)
        journal.apply(alarm, Change.ACKNOWLEDGED, time_ms=ms + 1)
        journal.apply(alarm, Change.CLEARED, time_ms=ms + 2)
    earlier = {
        "sqlite": "datetime(time, '-' || %(n)s || ' days')",
        "postgresql": "time - %(n)s * INTERVAL '1 day'",
    }
    repeat(Recommendation.objects.filter(status="expired"), "time_ms")
    repeat(AuditEntry.objects.filter(action="approve"), time=earlier[connection.vendor])
    repeat(LogEntry.objects.all(), "time_ms", "filed_ms", key="\"key\" || '-' || %(n)s")
    repeat(AlarmEvent.objects.filter(alarm=alarm), "time_ms")


def fill(user: Any) -> Any:
    from django.db import connection, transaction
    from django.utils import timezone

    from stoveops.control.intake import receive
    from stoveops.plant.models import Rollup
    from stoveops.plant.readings import load_samples
    from stoveops.plant.sites import save_site
    from stoveops.process.periods import DAY_MS, MINUTE_MS
    from stoveops.process.samples import to_ms
    from stoveops.shifts.catch_up import catch_up
    from stoveops.shifts.models import ModeStretch, PairSummary
    from stoveops.simulator.designs import DEMO
    from stoveops.simulator.recording import record_history
    from tests.support.history import store_history

    battery, now = save_site(DEMO.site_text, "benchmark"), timezone.now().replace(microsecond=0)
    history = record_history(DEMO, 1, RAW_HOURS, now - timedelta(hours=RAW_HOURS))
    store_history(battery, history)
    fill_advice(battery, history)
    receive(battery, load_samples(battery, to_ms(now) - MINUTE_MS, to_ms(now)))
    catch_up(battery)
    day = range(to_ms(now) // DAY_MS * DAY_MS - DAY_MS, to_ms(now) // DAY_MS * DAY_MS)
    of_day = {"start_ms__gte": day.start, "start_ms__lt": day.stop}
    with transaction.atomic():
        repeat(Rollup.objects.filter(step_ms=MINUTE_MS, **of_day), "start_ms")
        repeat(PairSummary.objects.filter(**of_day), "start_ms")
        repeat(ModeStretch.objects.filter(**of_day), "start_ms", "end_ms")
        fill_records(battery, user, day)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as autovacuum would have
    return battery


def measure() -> None:
    import django

    django.setup()
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.test import Client

    from stoveops.process.periods import DAY_MS
    from stoveops.process.samples import from_ms
    from stoveops.shifts.agreement import compare
    from stoveops.shifts.ticks import load_ticks

    settings.BACKGROUND_THREADS = False
    user, client = User.objects.create_superuser("benchmark"), Client(headers={"host": "localhost"})
    battery = fill(user)
    client.force_login(user)
    yesterday = from_ms(battery.latest_ms - DAY_MS - DAY_MS // 4).date()

    def show(label: str, wall_ms: float, cpu_ms: float) -> None:
        print(f"  {label:44}{wall_ms:7.0f} ms, of which CPU {cpu_ms:6.0f}", flush=True)

    def get(address: str) -> int:
        response = client.get(address)
        assert response.status_code == 200, address
        return sum(map(len, response))

    def from_raw_rows() -> None:
        period = range(battery.latest_ms - DAY_MS, battery.latest_ms)
        for stove in battery.stoves.all():
            compare(load_ticks(stove, battery.site, period), "expert", "rl", period)

    for label, address in PAGES.items():
        show(label, *median_ms(lambda it=address: get(it.format(yesterday=yesterday)), 7))
    show("Baseline: one pair, 24 hours, from raw rows", *median_ms(from_raw_rows, 3))
    month = f"first={yesterday - timedelta(29)}&last={yesterday}&rows=shifts&format=xlsx"
    seconds = timed(lambda: get(f"/batteries/{battery.slug}/reports/export/?{month}"))
    show("Export of 30 days' shifts", *(1000 * it for it in seconds))


def main() -> None:
    databases = ["sqlite", "postgresql"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", nargs="+", choices=databases, default=databases)
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure()
        return
    for database in options.database:
        print(f"A year of three stoves in {database}", flush=True)
        on_new_site(database, "benchmarks.shifts", "--measure")


if __name__ == "__main__":
    main()
