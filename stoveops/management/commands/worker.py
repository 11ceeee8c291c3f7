from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from stoveops.celery import app


class Command(BaseCommand):
    help = "Run a Celery worker for one queue: `control` for ticks, `batch` for long jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=["control", "batch"])
        parser.add_argument("--processes", type=int, default=1)

    def handle(self, *args: Any, queue: str, processes: int, **options: Any) -> None:
        if settings.EMBEDDED:
            raise CommandError("Workers need REDIS_URL. Without it, `serve` runs the tasks itself.")
        app.worker_main(
            [
                "worker",
                f"--queues={queue}",
                f"--hostname={queue}@%h",
                *(["--pool=solo"] if processes == 1 else [f"--concurrency={processes}"]),
                # Workers share nothing but the database, so they need not find each other.
                *("--without-gossip", "--without-mingle", "--without-heartbeat"),
            ]
        )
