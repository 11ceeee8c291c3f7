"""Build a site step by step. One that was interrupted goes on from its last whole step."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction

from benchmarks.interfaces import day, records, staging, year


def build(options: Namespace) -> None:
    steps: dict[str, Callable[[], None]] = {"setting up": staging.set_up}
    if options.inside == "new":
        steps["going live"] = staging.go_live
    else:
        steps["leaving room"] = year.leave_room
        steps["simulating a day"] = day.simulate
        steps["keeping its records"] = records.keep_records
        steps["copying it"] = partial(year.copy_day, options.days, options.raw_days)
        steps["forecasting throughout"] = year.forecast_throughout
        steps["gathering cases"] = partial(year.gather_cases, options.cases)
    steps["writing in the log"] = staging.write_in_log

    call_command("init", verbosity=0)  # a kept site may be behind the code
    record = settings.STOVEOPS_HOME / "built.txt"
    done = record.read_text().splitlines() if record.exists() else []
    for name in (left := [name for name in steps if name not in done]):
        began = time.process_time()
        with transaction.atomic():
            steps[name]()
        done.append(name)
        record.write_text("\n".join(done))
        print(f"  {name}: {time.process_time() - began:.0f} s of CPU", file=sys.stderr)
    if left and connection.vendor == "postgresql":  # as it would by itself. SQLite does not.
        connection.cursor().execute("VACUUM ANALYZE")
        connection.cursor().execute("CHECKPOINT")
