"""Where live samples come in, from a link or the API."""

import logging
import time
from collections.abc import Sequence

from kombu.exceptions import OperationalError
from redis.exceptions import RedisError

from stoveops.control.tasks import tick
from stoveops.plant.ingest import Receipt, store_samples
from stoveops.plant.models import Battery
from stoveops.process.signals import Sample

logger = logging.getLogger(__name__)


def receive(battery: Battery, samples: Sequence[Sample]) -> Receipt:
    """Store clean samples, then queue a tick. They stay stored whatever becomes of the tick."""
    receipt = store_samples(battery, samples)
    if receipt.new:
        try:
            tick.apply_async([battery.pk, time.time()], expires=battery.site.stale_seconds)
        except (OperationalError, RedisError) as error:
            logger.warning("No tick was queued for %s: %s", battery.slug, error)
    return receipt
