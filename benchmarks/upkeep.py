"""The API's lists and the health page over a year of records, then a backup and a restore.

`python -m benchmarks.upkeep [--days 4] [--database sqlite]`
"""

import argparse
import gc
import io
import tempfile
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.history import on_new_site, timed, write_export
from benchmarks.trends import median_ms
from tests.upkeep import released

YEAR_MS = 365 * 86_400_000
API = "/api/v1/batteries/demo"
# A filter that matches nothing is the worst case, since no page ever fills.
PATHS = [
    f"{API}/readings",
    f"{API}/readings?limit=5000&order=newest",
    f"{API}/rollups?limit=1000",
    f"{API}/cycles?limit=1000",
    f"{API}/recommendations?limit=1000",
    f"{API}/recommendations?status=rejected",
    f"{API}/recommendations?controller=guard",
    f"{API}/decisions?limit=1000",
    f"{API}/decisions?user=nobody",
    f"{API}/forecasts?limit=200",
    f"{API}/forecasts?kind=update&pending=true",
    f"{API}/alarm-events?limit=1000",
    f"{API}/alarm-events?change=shelved",
    "/health/",
    "/metrics",
]


def spread_over_a_year(model: Any, doublings: int, times: list[str], keys: list[str]) -> None:
    """Copy a table's rows into the past. `keys` are the columns that must stay unique."""
    from django.db import connection

    table, columns = model._meta.db_table, [field.column for field in model._meta.fields]
    for number in range(1, doublings + 1):
        shifts = dict.fromkeys(times, -(YEAR_MS >> number))
        shifts |= dict.fromkeys(keys, model.objects.latest("pk").pk)
        values = [f'"{it}" + {shifts[it]}' if it in shifts else f'"{it}"' for it in columns]
        names = ", ".join(f'"{it}"' for it in columns)
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO {table} ({names}) SELECT {', '.join(values)} FROM {table}")
    print(f"  {model.objects.count():9,} {model._meta.verbose_name_plural}")


def fill(folder: Path, days: int) -> None:
    from django.core.management import call_command
    from django.db import connection

    from casebase.models import Forecast
    from stoveops.alarms.models import AlarmEvent
    from stoveops.control.models import Decision, Recommendation
    from stoveops.plant.models import Reading

    write_export(export := folder / "history.csv", days)
    call_command("restore", released.FILE, stdout=io.StringIO())
    with redirect_stderr(io.StringIO()):
        call_command("import_history", export, battery="demo", stdout=io.StringIO())
    print(f"  {Reading.objects.count():9,} readings")
    spread_over_a_year(Recommendation, 18, ["time_ms"], ["id"])
    spread_over_a_year(Decision, 15, ["time_ms"], ["id", "recommendation_id"])
    spread_over_a_year(Forecast, 12, ["made_ms", "anchor_ms", "start_ms"], ["id"])
    spread_over_a_year(AlarmEvent, 16, ["time_ms"], ["id"])
    if connection.vendor == "postgresql":  # as it would by itself in a minute
        connection.cursor().execute("ANALYZE")


def measure(folder: Path, days: int) -> None:
    import django

    django.setup()
    from django.contrib.auth.models import User
    from django.test import Client

    from stoveops.upkeep.backup.restoring import restore
    from stoveops.upkeep.backup.saving import back_up

    fill(folder, days)
    client = Client(headers={"host": "localhost", "authorization": f"Bearer {released.TOKEN}"})
    client.force_login(User.objects.get(username="operator"))
    gc.freeze()  # as the server does
    for path in PATHS:
        assert client.get(path).status_code == 200, path
        wall, cpu = median_ms(partial(client.get, path), 5)
        print(f"  {path.removeprefix(API):40}{wall:6.0f} ms, {cpu:4.0f} of CPU")
    file = folder / "site.backup"
    for label, work in {"backup": back_up, "restore": partial(restore, replace=True)}.items():
        wall, cpu = timed(partial(work, file))
        print(f"  {label:40}{wall:6.1f} s,  {cpu:4.1f} of CPU")
    print(f"  The backup is {file.stat().st_size / 1e6:.0f} MB.")


def main() -> None:
    databases = ["sqlite", "postgresql"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=4, help="of raw readings")
    parser.add_argument("--database", nargs="+", choices=databases, default=databases)
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), options.days)
        return
    for database in options.database:
        print(database, flush=True)
        on_new_site(database, "benchmarks.upkeep", "--measure", "--days", options.days)


if __name__ == "__main__":
    main()
