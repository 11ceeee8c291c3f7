"""Finding the claims on a stretch of readings, and undoing an import by its claims."""

from django.db import transaction
from django.db.models import QuerySet

from casebase.service import drop_orphaned_candidates
from stoveops.audit.log import record
from stoveops.control.summaries import summarise
from stoveops.historian.align import LONGEST_WINDOW_MS
from stoveops.historian.merge import claims_at, unmerge
from stoveops.plant.models import Stove
from stoveops.plant.timeline import recut, short_transaction
from stoveops.process.advice import say
from stoveops.transfer import bulk
from stoveops.transfer.attempts import Attempt, Watcher
from stoveops.transfer.models import Claim, ImportRun


def claims_between(stove: Stove, first_ms: int, last_ms: int) -> QuerySet[Claim]:
    return Claim.objects.filter(
        stove=stove,
        first_ms__range=(first_ms - LONGEST_WINDOW_MS, last_ms),
        last_ms__gte=first_ms,
    )


def undo(run: ImportRun, user: object, watcher: Watcher | None = None) -> int:
    """Take out what only this import brought. Gives the number of readings that are gone.

    Call after `begin_attempt`. If it is killed, calling it again finishes the work.
    """
    attempt = Attempt(run, watcher)
    slug = run.battery.slug
    record(
        user,
        "import",
        say("Began to undo import {number}, of {file}.", number=run.pk, file=run.file_name),
        battery=slug,
    )
    claim_ids = list(run.claims.order_by("-first_ms").values_list("pk", flat=True))
    removed = 0
    for done, claim_id in enumerate(claim_ids, 1):
        with short_transaction(run.battery):
            attempt.update(progress=done / len(claim_ids))
            removed += _release(Claim.objects.select_related("stove__battery").get(pk=claim_id))
    summarise(run.battery, attempt.keep_alive)
    drop_orphaned_candidates(run.battery)
    with transaction.atomic():
        attempt.update(status=ImportRun.Status.UNDONE, progress=1)
        record(
            user,
            "import",
            say(
                "Undid import {number}: {removed:,} readings gone.", number=run.pk, removed=removed
            ),
            battery=slug,
        )
    return removed


def _release(claim: Claim) -> int:
    stove, span = claim.stove, (claim.first_ms, claim.last_ms)
    stored = bulk.load_rows(stove, *span)
    mine = claims_at(stored.time, [claim.packed])
    stored, mine = stored[mine != 0], mine[mine != 0]
    others = claims_between(stove, *span).exclude(pk=claim.pk).values_list("packed", flat=True)
    rows, remains = unmerge(stored, mine, claims_at(stored.time, others))
    bulk.delete_rows(stove, stored.time)
    bulk.insert_rows(stove, rows[remains])
    recut(stove, *span)
    claim.delete()
    return int((~remains).sum())
