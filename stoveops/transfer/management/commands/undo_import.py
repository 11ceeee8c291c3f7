from argparse import ArgumentParser
from typing import Any

from stoveops.audit.log import COMMAND_LINE
from stoveops.management.base import UncheckedCommand
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.transfer.attempts import begin_attempt
from stoveops.transfer.claims import undo
from stoveops.transfer.models import ImportRun
from stoveops.transfer.terminal import progress_bar


class Command(UncheckedCommand):
    help = "Take out what an import stored, even a failed one. Without a number, list the imports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", type=int, nargs="?", metavar="NUMBER")
        parser.add_argument("--battery", required=True, metavar="SLUG")

    def handle(self, *args: Any, number: int | None, **given: Any) -> str:
        battery = Battery.objects.named(given["battery"])
        if number is None:
            zone = battery.site.zone
            return "\n".join(
                f"{run.pk}\t{run.created_at.astimezone(zone):%Y-%m-%d %H:%M}\t{run.state}\t"
                f"{run.file_name!r}"
                for run in battery.imports.all()
            )
        if not (run := battery.imports.filter(pk=number).first()):
            raise InputError(f"{battery.slug} has no import {number}. Leave it out for a list.")
        begin_attempt(run, ImportRun.Status.UNDOING)
        with progress_bar() as watcher:
            removed = undo(run, COMMAND_LINE, watcher)
        return (
            f"Undid import {number}: {removed:,} readings are gone. "
            "Values that arrived live, or that another import also holds, stay."
        )
