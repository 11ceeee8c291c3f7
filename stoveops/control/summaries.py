"""Bring a battery's rollups and cycle figures up to date, off the tick's path."""

from collections.abc import Callable

from stoveops.plant.figures import work_out_figures
from stoveops.plant.models import Battery, Cycle
from stoveops.plant.prepared import fetch
from stoveops.plant.readings import SIGNAL_BITS
from stoveops.plant.rolling import roll_up
from stoveops.plant.staleness import sealed_hours
from stoveops.process.figures import BURN_SIGNALS, ENOUGH
from stoveops.process.periods import HOUR_MS, hours_around

_DUE = f"""
    SELECT id,
        EXISTS (SELECT 1 FROM plant_stalestretch WHERE stove_id = stove.id)
        OR rolled_ms / {HOUR_MS} != (
            SELECT MAX(time_ms) / {HOUR_MS} FROM plant_reading WHERE stove_id = stove.id
        ),
        EXISTS (SELECT 1 FROM plant_cycle WHERE stove_id = stove.id AND outdated)
    FROM plant_stove stove WHERE battery_id = %s
"""
_SHARES_DISTRUSTED = f"""
    SELECT {", ".join(f"AVG((suspect / {SIGNAL_BITS[name]}) & 1)" for name in BURN_SIGNALS)}
    FROM control_advicerecord WHERE stove_id = %s AND time_ms BETWEEN %s AND %s
"""


def summarise(battery: Battery, between: Callable[[], None] = lambda: None) -> None:
    """One query when nothing is due. `between` is called after each piece of work."""
    due = fetch(_DUE, battery.pk)
    if behind := [stove_id for stove_id, unrolled, _ in due if unrolled]:
        for stove in battery.stoves.filter(pk__in=behind):
            roll_up(stove, between)
    if any(outdated for _, _, outdated in due):
        work_out_figures(battery, _distrusted, between)


def _distrusted(cycle: Cycle) -> list[str]:
    """The sensor checks see what a rollup cannot, such as a meter that drifts."""
    burn = cycle.gas_start_ms, cycle.gas_end_ms
    shares = fetch(_SHARES_DISTRUSTED, cycle.stove_id, *burn)[0]
    if shares[0] is None:  # imported, or so old that only the earlier verdict is left
        pruned = cycle.failed and sealed_hours(cycle.stove, *hours_around(*burn))
        return cycle.failed if pruned else []
    return [n for n, share in zip(BURN_SIGNALS, shares, strict=True) if share > 1 - ENOUGH]
