from typing import Any

from celery.signals import setup_logging
from django.apps import AppConfig


class UpkeepConfig(AppConfig):
    name = "stoveops.upkeep"

    def ready(self) -> None:
        setup_logging.connect(_keep_our_logging)


def _keep_our_logging(**_: Any) -> None:
    """A Celery worker replaces the log handlers with its own, unless something listens here."""
