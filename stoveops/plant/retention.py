"""Delete old readings, and keep what was made of them."""

from stoveops.plant.models import Stove
from stoveops.plant.prepared import execute, fetch
from stoveops.plant.rolling import hours_per_transaction_ms
from stoveops.plant.staleness import stale_stretches
from stoveops.plant.timeline import short_transaction
from stoveops.process.periods import HOUR_MS, MINUTE_MS

_OLDEST = "SELECT MIN(time_ms) FROM plant_reading WHERE stove_id = %s"
_DELETE = "DELETE FROM plant_reading WHERE stove_id = %s AND time_ms < %s"


def prune_readings(stove: Stove, before_ms: int) -> int:
    """Delete the oldest few hours, if they are over by then and rolled up. Gives the rows gone.

    Their rollups are sealed. From then on no late reading, import or undo changes those hours.
    """
    with short_transaction(stove.battery):
        if (oldest_ms := fetch(_OLDEST, stove.pk)[0][0]) is None:
            return 0
        first_ms = oldest_ms // HOUR_MS * HOUR_MS
        end_ms = min(
            first_ms + hours_per_transaction_ms(stove),
            before_ms // HOUR_MS * HOUR_MS,
            *(stale_ms for stale_ms, until_ms in stale_stretches(stove) if until_ms > first_ms),
        )
        hours = stove.rollups.filter(step_ms=MINUTE_MS, start_ms__gte=first_ms, start_ms__lt=end_ms)
        hours.update(sealed=True)
        return execute(_DELETE, stove.pk, end_ms)
