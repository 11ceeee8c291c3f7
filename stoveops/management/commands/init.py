from typing import Any

from django.conf import settings
from django.core.management import call_command

from stoveops.access.roles import create_roles
from stoveops.management.base import UncheckedCommand


class Command(UncheckedCommand):
    help = "Create or migrate the database, the secret key and the roles. Safe to repeat."

    def handle(self, *args: Any, **options: Any) -> None:
        call_command("migrate", interactive=False, verbosity=0)
        create_roles()
        if options["verbosity"]:
            self.stdout.write(f"The site in {settings.STOVEOPS_HOME} is ready.")
