"""Under overload a tick finds several samples waiting, and acts only on the newest. Say so."""

import logging

from django.utils import timezone

from stoveops.control.desk import Desk

logger = logging.getLogger(__name__)

LEAST_LATE_SECONDS = 1.0  # a sender that back-fills is faster than any tick, and no overload


def note_lateness(desk: Desk, waited_seconds: float, samples: int) -> None:
    """Changes `desk.loop`, for the tick to store."""
    loop, battery = desk.loop, desk.battery
    loop.lag_ms = round(waited_seconds * 1000)
    late = waited_seconds > max(LEAST_LATE_SECONDS, battery.site.battery.sample_seconds)
    if not late or samples == 1:
        return
    if not loop.overloaded:
        logger.warning(
            "%s: a tick waited %.1f s, so stale ones are being shed. Every reading is stored.",
            battery.slug,
            waited_seconds,
        )
    loop.shed_ticks, loop.shed_at = loop.shed_ticks + samples - 1, timezone.now()
