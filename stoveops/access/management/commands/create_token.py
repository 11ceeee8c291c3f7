from argparse import ArgumentParser
from typing import Any

from stoveops.access.tokens import issue_token
from stoveops.audit.log import COMMAND_LINE
from stoveops.management.base import UncheckedCommand
from stoveops.plant.models import Battery


class Command(UncheckedCommand):
    help = "Print a new API token for one battery. It is shown only once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--battery", required=True, metavar="SLUG")
        parser.add_argument("--name", default="API token", help="what will use it")
        parser.add_argument("--read-only", action="store_true", help="it may not post samples")

    def handle(self, *args: Any, battery: str, name: str, read_only: bool, **options: Any) -> str:
        found = Battery.objects.named(battery)
        return issue_token(found, name[:100], COMMAND_LINE, read_only=read_only)
