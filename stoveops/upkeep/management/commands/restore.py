from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from rich.console import Console

from stoveops.management.base import UncheckedCommand
from stoveops.process.errors import InputError
from stoveops.upkeep.backup import archive
from stoveops.upkeep.backup.restoring import restore


class Command(UncheckedCommand):
    help = "Make this site what a backup holds, on either database. Stop the site first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="delete this site's data")
        parser.add_argument("--check", action="store_true", help="only check that FILE is whole")

    def handle(self, *args: Any, file: Path, replace: bool, check: bool, **options: Any) -> str:
        if not file.is_file():
            raise InputError(f"There is no file {file}.")
        if check:
            with archive.reading(file) as (_, manifest):
                return f"{file} is whole: {_described(manifest)}."
        with Console(stderr=True).status("Checking") as status:
            manifest = restore(
                file.absolute(),
                replace=replace,
                on_table=lambda table: status.update(f"Restoring {table}"),
            )
        return (
            f"Restored {_described(manifest)}.\n"
            "No stove is in auto. Writing and retention are off until an engineer turns them on."
        )


def _described(manifest: archive.Manifest) -> str:
    taken = f"{manifest.taken_at:%Y-%m-%d %H:%M} UTC"
    return f"{manifest.rows:,} rows, taken at {taken} by StoveOps {manifest.version}"
