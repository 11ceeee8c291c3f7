"""Move the backlog's samples into the database. It needs no lease, and never delays a poll."""

import asyncio
import logging
from contextlib import suppress

from django.db import Error as DatabaseError

from stoveops.collector.backlog import Backlog
from stoveops.database import Database
from stoveops.plant.ingest import store_samples
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.process.samples import parse_samples

logger = logging.getLogger(__name__)

LOOK_SECONDS = 1.0
BATCH_SAMPLES = 500  # stored in a small part of a second, which a live sample may wait for


async def keep_forwarding(backlog: Backlog) -> None:
    database = Database("backlog", 1)
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        try:
            with suppress(DatabaseError):
                while await database.run(forward, backlog):
                    pass
        except Exception:  # it must outlive anything, or the next outage's readings would wait
            logger.exception("The backlog could not be stored")
            await asyncio.sleep(60 * LOOK_SECONDS)


def forward(backlog: Backlog) -> bool:
    """Store each battery's oldest samples, and say whether there were any.

    A crash before they are forgotten stores them again, which changes nothing.
    """
    slugs, moved = backlog.waiting(), False
    for battery in Battery.objects.filter(slug__in=slugs) if slugs else ():
        batch = backlog.oldest(battery.slug, BATCH_SAMPLES)
        _store(battery, list(batch.values()))
        moved |= bool(batch) and backlog.forget(batch)
    return moved


def _store(battery: Battery, bodies: list[bytes]) -> None:
    """No tick is queued: what is past is history, and the next live sample brings its own."""
    try:
        store_samples(battery, parse_samples(b"[%b]" % b",".join(bodies), battery.site))
    except InputError as error:
        if len(bodies) == 1:
            logger.error("%s: A kept sample is refused. %s %s", battery.slug, error, bodies[0])
            return
        for body in bodies:
            _store(battery, [body])
