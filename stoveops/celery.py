"""The Celery app. Workers start with `stoveops worker`."""

import os
from typing import Any

from celery import Celery
from celery.signals import setup_logging

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "stoveops.settings")

app = Celery("stoveops")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@setup_logging.connect
def _keep_our_logging(**_: Any) -> None:
    """A Celery worker replaces the log handlers with its own, unless something listens here."""
