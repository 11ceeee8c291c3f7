import asyncio
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from stoveops.collector.models import LinkState
from stoveops.collector.service import LEASE_SECONDS, run_collector
from stoveops.collector.stopping import until_stopped
from stoveops.process.errors import InputError


class Command(BaseCommand):
    help = "Read every battery's link and write its commands. A second collector stands by."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--lease-seconds",
            type=float,
            default=LEASE_SECONDS,
            help="How long a silent collector keeps its batteries. Give every collector the same.",
        )

    def handle(self, *args: Any, lease_seconds: float, **options: Any) -> None:
        if not 1 <= lease_seconds <= 60:
            raise InputError("--lease-seconds must be from 1 to 60.")
        LinkState.objects.exists()  # a wrong database fails here, where the loop would wait for it
        if settings.EMBEDDED:
            self.stderr.write(
                "REDIS_URL is not set, so pages get no live messages from this process. "
                "Without Redis, use `serve`, which collects by itself."
            )
        self.stderr.write("Collecting. Stop with Ctrl-C.", style_func=str)
        asyncio.run(until_stopped(run_collector(lease_seconds)))
