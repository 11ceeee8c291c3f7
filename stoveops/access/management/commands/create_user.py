from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.db import transaction
from django.utils.crypto import get_random_string

from stoveops.access.roles import Role
from stoveops.audit.log import COMMAND_LINE, record


class Command(BaseCommand):
    help = "Create a user and print a random password. Change it with `changepassword`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument(
            "--role", required=True, action="append", choices=[role.value for role in Role]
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
        user.groups.set(Group.objects.filter(name__in=role))
        record(COMMAND_LINE, "user", f"Created the user {name} as {' and '.join(role)}.")
        return password
