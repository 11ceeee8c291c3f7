"""The Celery app. Workers start with `stoveops worker`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "stoveops.settings")

app = Celery("stoveops")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
