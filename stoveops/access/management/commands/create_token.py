from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from stoveops.access.tokens import issue_token
from stoveops.audit.log import COMMAND_LINE
from stoveops.plant.models import Battery


class Command(BaseCommand):
    help = "Print a new API token for one battery. It is shown only once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--battery", required=True, metavar="SLUG")
        parser.add_argument("--name", default="API token", help="what will use it")

    def handle(self, *args: Any, battery: str, name: str, **options: Any) -> str:
        return issue_token(Battery.objects.named(battery), name[:100], COMMAND_LINE)
