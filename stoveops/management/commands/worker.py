import logging
import os
from argparse import ArgumentParser
from functools import partial
from typing import Any

from celery.signals import task_prerun
from celery.worker.consumer import Consumer
from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection
from kombu import Connection

from stoveops.celery import app
from stoveops.upkeep.presence import present

logger = logging.getLogger(__name__)

BATCH_NICENESS = 10  # so that long jobs yield to ticks


class Command(BaseCommand):
    help = "Run a Celery worker for one queue: `control` for ticks, `batch` for long jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=["control", "batch"])
        parser.add_argument("--processes", type=int, default=1)

    def handle(self, *args: Any, queue: str, processes: int, **options: Any) -> None:
        if settings.EMBEDDED:
            raise CommandError("Workers need REDIS_URL. Without it, `serve` runs the tasks itself.")
        if queue == "control":  # a lost tick needs no redelivery: the next one does its work
            app.conf.broker_transport_options["ack_emulation"] = False
        else:
            os.nice(BATCH_NICENESS)
        app.conf.worker_consumer = f"{__name__}:SteadyConsumer"
        logger.info("Working on the %s queue.", queue)
        task_prerun.connect(_drop_dead_connection)
        with present(queue):
            app.worker_main(
                [
                    "--quiet",
                    "worker",
                    f"--queues={queue}",
                    f"--hostname={queue}@%h",
                    *(["--pool=solo"] if processes == 1 else [f"--concurrency={processes}"]),
                    # Workers share nothing but the database, so they need not find each other.
                    *("--without-gossip", "--without-mingle", "--without-heartbeat"),
                ]
            )


class SteadyConsumer(Consumer):
    """Tries Redis every 2 s. Celery's own backs off to 30 s, and no setting reaches that."""

    def ensure_connected(self, conn: Connection) -> Connection:
        conn.ensure_connection = partial(conn.ensure_connection, interval_step=0)
        return super().ensure_connected(conn)


def _drop_dead_connection(**_: Any) -> None:
    """Celery keeps a connection for thousands of tasks, even after the database has restarted."""
    if connection.connection is not None and not connection.is_usable():
        connection.close()
