"""A trend from the rollups beside the same one from raw rows, and the other history pages.

`python -m benchmarks.trends [--days 365 --sample-seconds 60] [--database sqlite]`
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from statistics import median
from typing import Any

from benchmarks.history import on_new_site, timed
from tests.support.plant import SITE_FILE

START = datetime(2025, 1, 1, tzinfo=UTC)
SIMULATED_SECONDS = 3
SIGNALS = ("dome_temp", "waste_gas_temp", "blast_temp")  # what the page opens with
ROUNDS, RAW_ROUNDS = 9, 3

# The best that raw rows allow: the database boils them down, and only buckets leave it.
FROM_RAW_ROWS = f"""
    SELECT stove_id, time_ms / 3600000,
        {", ".join(f"MAX({name}), MIN({name}), AVG({name})" for name in SIGNALS)}
    FROM plant_reading WHERE stove_id IN (%s, %s, %s) AND time_ms >= %s AND time_ms < %s
    GROUP BY 1, 2 ORDER BY 1, 2
"""


def fill(days: int, sample_seconds: int) -> Any:
    """A simulated day of three stoves, repeated."""
    from django.db import connection

    from stoveops.plant.sites import save_site
    from stoveops.simulator.designs import DEMO
    from stoveops.simulator.recording import record_history
    from tests.support.history import store_history

    site = SITE_FILE.replace("[limits]", f"sample_seconds = {sample_seconds}\n[limits]")
    battery, day = save_site(site, "benchmark"), record_history(DEMO, seed=1, hours=24, start=START)
    every = slice(None, None, sample_seconds // SIMULATED_SECONDS)
    for number in range(days):
        moved = {name: replace(own, time=own.time + number * 86_400) for name, own in day.items()}
        store_history(battery, {name: own.rows(every) for name, own in moved.items()})
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    return battery


def median_ms(work: Callable[[], object], rounds: int = ROUNDS) -> list[float]:
    """By the wall, and in this process's CPU time."""
    return [1000 * median(own) for own in zip(*(timed(work) for _ in range(rounds)), strict=True)]


def measure(days: int, sample_seconds: int) -> None:
    import django

    django.setup()
    from django.contrib.auth.models import User
    from django.test import Client

    from stoveops.plant.models import Cycle
    from stoveops.plant.prepared import fetch
    from stoveops.process.periods import DAY_MS
    from stoveops.process.samples import from_ms, to_ms

    battery, client = fill(days, sample_seconds), Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_superuser("benchmark"))
    end_ms = to_ms(START) + days * DAY_MS

    def get(path: str, encoding: str = "gzip") -> bytes:
        response = client.get(path, headers={"accept-encoding": encoding})
        assert response.status_code == 200, path
        return response.content

    def trend(minutes: int) -> str:
        return f"/trends/test/data/?minutes={minutes}&end={from_ms(end_ms):%Y-%m-%dT%H:%MZ}"

    month = trend(30 * 1440)
    stoves = [stove.pk for stove in battery.stoves_by_name.values()]
    raw = partial(fetch, FROM_RAW_ROWS, *stoves, end_ms - 30 * DAY_MS, end_ms)
    domes = json.loads(get(month, "identity"))["chart"]["panes"][0]["lines"]
    highs = zip((high for line in domes for high in line["high"]), raw(), strict=True)
    assert all(abs(high - row[2]) < 0.06 for high, row in highs), "the two ways disagree"

    (raw_ms, raw_cpu), ours_ms = median_ms(raw, RAW_ROUNDS), median_ms(partial(get, month))[0]
    print(f"  30 days from raw rows, the query alone {raw_ms:8.0f} ms, {raw_cpu:4.0f} of CPU")
    faster = f"{raw_ms / ours_ms:.0f}x faster"
    print(f"  30 days from rollups, the whole request{ours_ms:8.0f} ms, {faster}")
    replayed = Cycle.objects.filter(finished=True).last()
    for label, path in {
        "10 minutes": trend(10),
        "2 hours": trend(120),
        "24 hours, both overlays": f"{trend(1440)}&overlay=previous&overlay=best",
        "7 days": trend(7 * 1440),
        "30 days": month,
        "a year": trend(365 * 1440),
        "the list of cycles": "/cycles/test/?order=gas_per_heat",
        "a replay": f"/cycles/test/{replayed.pk}/",
    }.items():
        wall, cpu = median_ms(partial(get, path))
        print(f"  {label:39}{wall:8.0f} ms, {cpu:4.0f} of CPU, {len(get(path)) / 1000:4.0f} kB")


def main() -> None:
    databases = ["sqlite", "postgresql"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--sample-seconds", type=int, choices=[3, 15, 30, 60], default=3)
    parser.add_argument("--database", nargs="+", choices=databases, default=databases)
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.days, options.sample_seconds)
        return
    size = ["--days", options.days, "--sample-seconds", options.sample_seconds]
    for database in options.database:
        print(f"{options.days} simulated days in {database}, three stoves and signals", flush=True)
        on_new_site(database, "benchmarks.trends", "--measure", *size)


if __name__ == "__main__":
    main()
