from django.core.management import BaseCommand


class UncheckedCommand(BaseCommand):
    """For all but the services. Django's system checks would import every page, for nothing."""

    requires_system_checks = []
