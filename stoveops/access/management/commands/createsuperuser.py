from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.contrib.auth.models import User

from stoveops.audit.log import COMMAND_LINE, record
from stoveops.process.advice import say


class Command(createsuperuser.Command):
    help = "Create a user who has every role, and manages users in admin."

    def handle(self, *args: Any, **options: Any) -> None:
        known = list(User.objects.filter(is_superuser=True).values_list("pk", flat=True))
        super().handle(*args, **options)
        for user in User.objects.filter(is_superuser=True).exclude(pk__in=known):
            record(COMMAND_LINE, "user", say("Created the superuser {name}.", name=user.username))
