from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from stoveops.audit.log import COMMAND_LINE
from stoveops.management.base import UncheckedCommand
from stoveops.process.site import MAX_SITE_FILE_CHARACTERS
from stoveops.sites import install_site


class Command(UncheckedCommand):
    help = "Create or update a battery from a site file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.toml")

    def handle(self, *args: Any, file: Path, **options: Any) -> str:
        try:
            with file.open(encoding="utf-8-sig") as opened:
                text = opened.read(MAX_SITE_FILE_CHARACTERS + 1)
        except UnicodeError:
            raise CommandError(f"{file} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
        battery = install_site(text, COMMAND_LINE)
        return f"Loaded {battery.slug}: {battery.name}, with {', '.join(battery.stoves_by_name)}."
