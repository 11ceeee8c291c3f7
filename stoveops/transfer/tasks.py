"""Work on history that a page starts."""

from contextlib import suppress

from django.db import transaction

from stoveops.background import enqueue
from stoveops.celery import app
from stoveops.control.summaries import summarise
from stoveops.plant.models import Battery
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.transfer.attempts import Attempt, begin_attempt
from stoveops.transfer.models import ImportRun


@transaction.atomic
def start_import(run: ImportRun) -> None:
    begin_attempt(run, ImportRun.Status.QUEUED)
    enqueue(import_upload, run.pk, run.attempt)


@transaction.atomic
def start_undo(run: ImportRun, user: object) -> None:
    begin_attempt(run, ImportRun.Status.UNDOING)
    enqueue(undo_import, run.pk, run.attempt, str(user))


@app.task
def import_upload(run_id: int, attempt: int) -> None:
    from stoveops.transfer.importing import carry_out

    waiting = ImportRun.objects.filter(pk=run_id, attempt=attempt, status=ImportRun.Status.QUEUED)
    if not (run := waiting.first()):
        return
    # The run keeps the message, for its page.
    with suppress(InputError):
        try:
            file = run.upload.open("rb")
        except OSError as error:
            reason = str(
                say(
                    "The worker cannot open the upload. Does it share STOVEOPS_HOME? {why}",
                    why=str(error),
                )
            )
            Attempt(run).update(status=ImportRun.Status.FAILED, error=reason)
            return
        with file:
            carry_out(run, file.file)
        if not run.dry_run:
            run.upload.delete(save=False)
            Attempt(run).update(upload="")


@app.task
def undo_import(run_id: int, attempt: int, user: str) -> None:
    from stoveops.transfer.claims import undo

    if run := ImportRun.objects.filter(pk=run_id, attempt=attempt).first():
        with suppress(InputError):
            undo(run, user)


@app.task
def summarise_battery(battery_id: int) -> None:
    """For a page that finds a backlog: no chores run for a battery with no live feed."""
    summarise(Battery.objects.get(pk=battery_id))
