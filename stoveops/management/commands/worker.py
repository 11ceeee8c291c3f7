import logging
from argparse import ArgumentParser
from functools import partial
from time import monotonic
from typing import Any

from celery.signals import task_prerun, worker_ready
from celery.worker.consumer import Consumer
from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection
from kombu import Connection

from stoveops.celery import app
from stoveops.priority import yield_to_live_work
from stoveops.upkeep.presence import present

logger = logging.getLogger(__name__)

CHECK_SECONDS = 0.25


class Command(BaseCommand):
    help = "Run a Celery worker for one queue: `control` for ticks, `batch` for long jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=["control", "batch"])
        parser.add_argument("--processes", type=int, default=1)

    def handle(self, *args: Any, queue: str, processes: int, **options: Any) -> None:
        if settings.EMBEDDED:
            raise CommandError("Workers need REDIS_URL. Without it, `serve` runs the tasks itself.")
        if queue == "control":
            _let_ticks_be_lost()
        else:
            yield_to_live_work()
        task_prerun.connect(ConnectionCheck(), weak=False)
        app.conf.worker_consumer = f"{__name__}:SteadyConsumer"
        worker_ready.connect(lambda **_: logger.info("Working on the %s queue.", queue), weak=False)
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
        conn.ensure_connection = partial(conn.ensure_connection, interval_step=0)  # type: ignore[method-assign]
        return super().ensure_connected(conn)


def _let_ticks_be_lost() -> None:
    """The next tick does a lost one's work, so none is redelivered or waited for.

    No command is sent unrecorded: the collector's claim of it flushes all that came before.
    """
    app.conf.broker_transport_options["ack_emulation"] = False
    if connection.vendor == "postgresql":
        connection.settings_dict["OPTIONS"]["options"] += " -c synchronous_commit=off"


class ConnectionCheck:
    """Celery keeps a connection for thousands of tasks, even after the database has restarted.

    Checking before every tick would cost a busy worker too much. Waiting for a failure would cost
    a quiet site one tick for each of its workers.
    """

    checked_at = 0.0

    def __call__(self, **_: Any) -> None:
        if monotonic() - self.checked_at > CHECK_SECONDS:
            self.checked_at = monotonic()
            if connection.connection is not None and not connection.is_usable():
                connection.close()
