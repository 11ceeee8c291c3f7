"""Carry out a run: load its history, commission, and keep its row up to date."""

import time
from datetime import date, datetime

import msgspec
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from stoveops.commissioning.models import Run
from stoveops.commissioning.pipeline import Effort, commission
from stoveops.commissioning.pipeline.stages import Progress
from stoveops.commissioning.runs import finish
from stoveops.plant.models import Cycle
from stoveops.plant.readings import END_OF_TIME_MS, load_history
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.history import History
from stoveops.process.samples import to_ms

# The newest cycles are used, up to either limit: about six days of three stoves at 3 s.
MOST_CYCLES, MOST_READINGS = 150, 1_500_000
LEAST_CYCLES = 12
REPORT_SECONDS = 1.0


def carry_out(run: Run, progress: Progress) -> None:
    row = Run.objects.filter(pk=run.pk)
    running = row.filter(status=Run.Status.RUNNING)
    if not row.filter(status=Run.Status.QUEUED).update(status=Run.Status.RUNNING):
        raise InputError(f"{run} is not waiting to start.")
    due = 0.0

    def report(stage: str, share: float) -> None:
        nonlocal due
        progress(stage, share)
        if share == 1 or time.monotonic() >= due:
            due = time.monotonic() + REPORT_SECONDS
            if not running.update(stage=stage, share_done=share, heard_at=timezone.now()):
                raise InputError(f"{run} was cancelled.")

    try:
        report(gettext_noop("Loading the history"), 0)
        effort = msgspec.convert(run.effort, Effort)
        result = commission(run.battery.site, _history_of(run), effort, report)
        with transaction.atomic():
            report("Done", 1)
            finish(run, result)
    except BaseException as error:
        unnamed = say("It ended with {error}. See the log.", error=type(error).__name__)
        problem = str(error if isinstance(error, InputError) else unnamed)
        running.update(status=Run.Status.FAILED, problem=problem)
        raise


def _history_of(run: Run) -> History:
    battery, spec = run.battery, run.battery.site.battery

    def midnight_ms(day: date) -> int:
        return to_ms(datetime.combine(day, datetime.min.time(), battery.site.zone))

    first_ms = midnight_ms(run.since) if run.since else 0
    last_ms = midnight_ms(run.until) + 86_400_000 - 1 if run.until else END_OF_TIME_MS
    per_cycle = 60 * (spec.on_gas_minutes + spec.on_blast_minutes) / spec.sample_seconds
    most = max(LEAST_CYCLES, min(MOST_CYCLES, int(MOST_READINGS / per_cycle)))
    # Counting cycles, not days, still finds an old import behind an hour of live readings.
    cycles = Cycle.objects.filter(stove__battery=battery, gas_start_ms__range=(first_ms, last_ms))
    starts = cycles.order_by("-gas_start_ms").values_list("gas_start_ms", flat=True)
    return load_history(battery, next(iter(starts[most : most + 1]), first_ms), last_ms)
