from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.db import transaction
from django.utils.crypto import get_random_string

from stoveops.access.people import ROLE_HELP, parse_right, set_rights
from stoveops.audit.log import COMMAND_LINE, record
from stoveops.management.base import UncheckedCommand
from stoveops.process.advice import say


class Command(UncheckedCommand):
    help = "Create a user and print a random password. Change it with `changepassword`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument(
            "--role", required=True, action="append", metavar="ROLE[:SLUG]", help=ROLE_HELP
        )

    @transaction.atomic
    def handle(self, *args: Any, name: str, role: list[str], **options: Any) -> str:
        password = get_random_string(16)
        user = User(username=name)
        user.set_password(password)
        try:
            user.full_clean()
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        user.save()
        record(COMMAND_LINE, "user", say("Created the user {name}.", name=name))
        set_rights(user, map(parse_right, role), COMMAND_LINE)
        return password
