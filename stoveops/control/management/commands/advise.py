import sys
from argparse import ArgumentParser
from functools import partial
from typing import Any

import msgspec
from django.core.management import CommandError

from stoveops.control.dry_run import DryRun
from stoveops.control.loop.orders import CONTROLLERS
from stoveops.management.base import UncheckedCommand
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.process.samples import parse_samples

MAX_LINE_BYTES = 65_536


class Command(UncheckedCommand):
    help = "Dry run: read a JSON sample from each line, and write what auto mode would do."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--battery", required=True, metavar="SLUG")
        parser.add_argument("--controller", choices=CONTROLLERS, help="decides, with no failover")

    def handle(self, *args: Any, battery: str, controller: str | None, **options: Any) -> None:
        stored = Battery.objects.named(battery)
        dry_run = DryRun(stored, controller)
        lines = iter(partial(sys.stdin.buffer.readline, MAX_LINE_BYTES + 1), b"")
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_LINE_BYTES:
                raise CommandError(f"Line {number} is longer than {MAX_LINE_BYTES:,} bytes.")
            try:
                text = line.decode("utf-8-sig").strip()
                samples = parse_samples(text, stored.site) if text else []
            except (InputError, UnicodeError) as error:
                raise CommandError(f"Line {number}: {error}") from None
            for sample in samples:
                self.stdout.write(msgspec.json.encode(dry_run.answer(sample)).decode())
                self.stdout.flush()
