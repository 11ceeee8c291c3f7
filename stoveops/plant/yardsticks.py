"""The cycles that another is held against: the one before it, and the best of late."""

from statistics import median

from stoveops.plant.models import Cycle
from stoveops.process.periods import DAY_MS

BEST_OF_DAYS = 30
COLDER_BY = 5.0  # °C


def previous_cycle(cycle: Cycle) -> Cycle | None:
    return cycle.stove.cycles.filter(gas_start_ms__lt=cycle.gas_start_ms).last()


def best_cycle(cycle: Cycle) -> Cycle | None:
    """Of the same stove, up to and with this one: the least gas for its heat.

    A starved stove also burns little, so one whose blast fell lower than usual does not count.
    """
    lately = (cycle.gas_start_ms - BEST_OF_DAYS * DAY_MS, cycle.gas_start_ms)
    rated = cycle.stove.cycles.filter(
        gas_start_ms__range=lately, outdated=False, gas_per_heat__isnull=False
    )
    if not (lows := list(rated.values_list("blast_lowest", flat=True))):
        return None
    warm = rated.filter(blast_lowest__gte=median(filter(None, lows)) - COLDER_BY)
    return warm.order_by("gas_per_heat", "-gas_start_ms").first()
