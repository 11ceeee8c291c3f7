import asyncio
import logging
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.db import OperationalError

from stoveops.collector.models import LinkState
from stoveops.collector.seat import read_note
from stoveops.collector.service import LEASE_SECONDS, run_collector
from stoveops.collector.stopping import until_stopped
from stoveops.process.errors import InputError
from stoveops.upkeep.presence import present

logger = logging.getLogger(__name__)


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
        try:
            LinkState.objects.exists()
        except OperationalError:
            # A database that has never served this collector is more likely wrong than away.
            if not read_note(settings.STOVEOPS_HOME).links:
                raise
        if settings.EMBEDDED:
            logger.warning(
                "REDIS_URL is not set, so pages get no live messages from this process. "
                "Without Redis, use `serve`, which collects by itself."
            )
        logger.info("Collecting. Stop with Ctrl-C.")
        with present("collector"):
            asyncio.run(until_stopped(run_collector(lease_seconds)))
