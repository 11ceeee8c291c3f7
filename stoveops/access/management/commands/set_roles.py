from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from stoveops.access.people import ROLE_HELP, parse_right, set_rights
from stoveops.audit.log import COMMAND_LINE
from stoveops.management.base import UncheckedCommand
from stoveops.process.errors import InputError


class Command(UncheckedCommand):
    help = "Replace all of a user's roles."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        given = parser.add_mutually_exclusive_group(required=True)
        given.add_argument("--role", action="append", metavar="ROLE[:SLUG]", help=ROLE_HELP)
        given.add_argument("--none", action="store_true", help="take every role away")

    def handle(self, *args: Any, name: str, role: list[str] | None, **options: Any) -> str:
        if not (user := User.objects.filter(username=name).first()):
            raise InputError(f"There is no user {name}.")
        if hasattr(user, "directory_account"):
            raise InputError(f"The roles of {name} come from the directory. Change them there.")
        if user.is_superuser:
            raise InputError(f"{name} is a superuser, and so has every role. Change that in admin.")
        set_rights(user, map(parse_right, role or []), COMMAND_LINE)
        return f"{name}: {', '.join(role or ['no role'])}."
