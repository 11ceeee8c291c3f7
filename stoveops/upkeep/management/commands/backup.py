import signal
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone
from rich.console import Console
from rich.filesize import decimal

from stoveops.management.base import UncheckedCommand
from stoveops.process.errors import InputError
from stoveops.upkeep.backup.archive import is_backup
from stoveops.upkeep.backup.saving import back_up


class Command(UncheckedCommand):
    help = "Write the whole site to one file. It may be running. Prints the file's path."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, metavar="FILE", help="or a folder, for a file named by the time"
        )
        parser.add_argument("--replace", action="store_true", help="overwrite an earlier backup")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> str:
        path = _destination(file.absolute(), replace)
        # A service manager's stop then unwinds as Ctrl-C does, and leaves no partial file.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with Console(stderr=True).status("Backing up") as status:
                manifest = back_up(path, lambda table: status.update(f"Backing up {table}"))
        except OSError as error:
            raise InputError(f"{path} could not be written: {error.strerror}.") from None
        finally:
            signal.signal(signal.SIGTERM, before)
        size = decimal(path.stat().st_size)
        self.stderr.write(f"Backed up {manifest.rows:,} rows in {size}.", style_func=str)
        return str(path)


def _destination(path: Path, replace: bool) -> Path:
    if path.is_dir():
        path /= f"stoveops-{timezone.now():%Y%m%dT%H%M%SZ}.backup"
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file.")
    if path.exists() and path.stat().st_size:
        if not is_backup(path):
            raise InputError(f"{path} exists and is not a backup, so it is left alone.")
        # Typing `backup` for `restore` on a new host must not destroy the only copy.
        if not replace:
            raise InputError(f"{path} holds an earlier backup. Add --replace to overwrite it.")
    return path
