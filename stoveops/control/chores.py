"""Slow work that follows a battery's readings, such as rollups. It runs on the batch queue."""

import logging

from django.conf import settings
from django.utils.module_loading import import_string

from stoveops.celery import app
from stoveops.plant.models import Battery

logger = logging.getLogger(__name__)


@app.task
def do_chores(battery_id: int) -> None:
    battery = Battery.objects.get(pk=battery_id)
    for name in settings.CHORES:
        try:
            import_string(name)(battery)
        except Exception:  # each catches up by itself next time, and the others must still run
            logger.exception("%s failed for %s", name, battery.slug)
