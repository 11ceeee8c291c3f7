"""Import and export speed on both databases, beside Django's `bulk_create`.

`python -m benchmarks.history [--days 30 90] [--database sqlite]`
"""

import argparse
import io
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import median

from tests.support.plant import SITE_FILE

BASELINE_ROWS = 30_000
MAX_ROWS_FOR_OTHER_FIGURES = 10**6
DAY_MS = 86_400_000
LIVE_SAMPLE_SECONDS = 0.1


def write_export(path: Path, days: int) -> None:
    """A simulated day of three stoves, repeated, as the standard CSV."""
    import polars as pl

    from stoveops.process.history import PHASES_BY_CODE
    from stoveops.process.signals import SIGNALS
    from stoveops.simulator.designs import DEMO
    from stoveops.simulator.recording import record_history

    history = record_history(DEMO, seed=1, hours=24, start=datetime(2025, 1, 1, tzinfo=UTC))
    day = pl.concat(
        pl.DataFrame(
            {
                "time": (own.time * 1000).astype(int),
                "stove": stove,
                "phase": [str(PHASES_BY_CODE[code]) for code in own.phase],
                **{name: own[name].round(2) for name in SIGNALS},
            },
            nan_to_null=True,
        )
        for stove, own in history.items()
    ).sort("time", "stove")
    with path.open("wb") as file:
        for number in range(days):
            stamps = (pl.col("time") + number * DAY_MS).cast(pl.Datetime("ms"))
            rows = day.with_columns(stamps.dt.to_string("%Y-%m-%dT%H:%M:%S+00:00"))
            rows.write_csv(file, include_header=number == 0)


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Wall seconds, and this process's CPU seconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def measure(path: Path) -> None:
    """Runs in a process of its own, so that its peak memory is the import's."""
    import django

    django.setup()
    from django.core.management import call_command

    from stoveops.plant.models import Reading
    from stoveops.plant.sites import save_site
    from stoveops.transfer.management.commands import import_history  # noqa: F401  (not timed)

    battery = save_site(SITE_FILE, "benchmark")

    def command(*words: object) -> None:
        with redirect_stderr(io.StringIO()):
            call_command(*map(str, words), "--battery", battery.slug, stdout=io.StringIO())

    def show(label: str, rows: int, seconds: tuple[float, float], note: str = "") -> None:
        wall, cpu = seconds
        print(f"  {label:22}{rows / wall:9,.0f} rows/s {rows / cpu:9,.0f} per CPU second  {note}")

    importing = timed(lambda: command("import_history", path))
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    rows = Reading.objects.count()
    template = list(Reading.objects.values()[:BASELINE_ROWS])
    baseline = timed(
        lambda: Reading.objects.bulk_create(
            (Reading(**row | {"time_ms": -index}) for index, row in enumerate(template, 1)),
            batch_size=2_000,
        )
    )
    wall, cpu = (b / len(template) / (i / rows) for b, i in zip(baseline, importing, strict=True))
    show("import_history", rows, importing, f"{rows:,} rows, peak {peak_mb:.0f} MB")
    show("bulk_create, no file", len(template), baseline, f"{wall:.1f}x slower, {cpu:.1f}x the CPU")
    if rows > MAX_ROWS_FOR_OTHER_FIGURES:
        return
    show("the same file again", rows, timed(lambda: command("import_history", path)))
    for form in ("csv", "xlsx", "parquet"):
        exporting = partial(command, "export_history", "-o", path.with_name(f"out.{form}"))
        show(f"export as {form}", rows, timed(exporting))
    show("undo_import", rows, timed(lambda: command("undo_import", 1)))
    for label, work in (
        ("alone", lambda: time.sleep(2)),
        ("during an import", lambda: command("import_history", path)),
    ):
        waits = live_sample_ms(battery.slug, work)
        print(f"  live sample {label}: median {median(waits):.1f} ms, worst {max(waits):.0f} ms")


def live_sample_ms(slug: str, work: Callable[[], object]) -> list[float]:
    """How long live samples take to store while another thread works, as in an embedded server."""
    from stoveops.plant.ingest import store_samples
    from stoveops.plant.models import Battery
    from stoveops.process.signals import Phase, Reading, Sample

    battery, waits = Battery.objects.named(slug), []
    readings = [Reading(name, Phase.ON_GAS, dome_temp=1300) for name in battery.stoves_by_name]
    (worker := threading.Thread(target=work)).start()
    while worker.is_alive():
        wall, _ = timed(lambda: store_samples(battery, [Sample(datetime.now(UTC), readings)]))
        waits.append(wall * 1000)
        time.sleep(LIVE_SAMPLE_SECONDS)
    return waits


def on_new_site(database: str, *module_and_arguments: object) -> None:
    from tests.support import programs
    from tests.support.installation import Installation

    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        environment = {"DJANGO_SETTINGS_MODULE": "stoveops.settings"}
        if database == "postgresql":
            port = stack.enter_context(programs.postgres_server(durable=True))
            environment["DATABASE_URL"] = programs.new_database(port)
        site = Installation(home, **environment)
        site.run("init")
        child = [sys.executable, "-m", *map(str, module_and_arguments)]
        subprocess.run(child, env=site.env, check=True)


def main() -> None:
    databases = ["sqlite", "postgresql"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, nargs="+", default=[4])
    parser.add_argument("--database", nargs="+", choices=databases, default=databases)
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure)
        return
    for days in options.days:
        with tempfile.TemporaryDirectory() as folder:
            write_export(path := Path(folder, "history.csv"), days)
            for database in options.database:
                print(f"{days} simulated days into {database}", flush=True)
                on_new_site(database, "benchmarks.history", "--measure", path)


if __name__ == "__main__":
    main()
