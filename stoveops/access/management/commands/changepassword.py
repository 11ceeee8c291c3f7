from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.contrib.auth.models import User

from stoveops.access.people import record_password
from stoveops.audit.log import COMMAND_LINE
from stoveops.process.errors import InputError


class Command(changepassword.Command):
    help = "Set a user's password, which ends their logins."

    def handle(self, *args: Any, **options: Any) -> str | None:
        # Django would take the name of the system's account, which is seldom one of ours.
        if not (user := User.objects.filter(username=options["username"]).first()):
            raise InputError("Give the name of a user who exists.")
        if hasattr(user, "directory_account"):
            raise InputError(f"The password of {user} is kept in the directory. Change it there.")
        done = super().handle(*args, **options)
        record_password(user, COMMAND_LINE)
        return done
