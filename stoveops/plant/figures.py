"""Keep each finished cycle's figures in its row."""

from collections.abc import Callable, Collection

from msgspec.structs import asdict

from stoveops.plant.models import Battery, Cycle
from stoveops.plant.rollups import load_buckets
from stoveops.plant.set_points import SetPoints
from stoveops.plant.timeline import short_transaction
from stoveops.process.blast_heat import HANDOVER_MS
from stoveops.process.figures import Figures, Ledger
from stoveops.process.periods import DAY_MS

Distrust = Callable[[Cycle], Collection[str]]


def work_out_figures(battery: Battery, distrusted: Distrust, between: Callable[[], None]) -> None:
    """Of every outdated cycle, newest first and a day to a transaction."""
    stoves = {stove.pk: stove for stove in battery.stoves.all()}
    outdated = Cycle.objects.filter(stove__in=stoves, outdated=True).order_by("-gas_start_ms")
    while (newest_ms := outdated.values_list("gas_start_ms", flat=True).first()) is not None:
        with short_transaction(battery):
            cycles = list(outdated.filter(gas_start_ms__range=(newest_ms - DAY_MS, newest_ms)))
            figures = {cycle.pk: Figures() for cycle in cycles}
            if finished := [cycle for cycle in cycles if cycle.finished]:
                first_ms = finished[-1].gas_start_ms - HANDOVER_MS
                end_ms = max(cycle.end_ms for cycle in finished) + HANDOVER_MS
                minutes = {s.name: load_buckets(s, first_ms, end_ms) for s in stoves.values()}
                ledger, site_at = Ledger(minutes, battery.site), SetPoints(battery).site_at
                for cycle in finished:
                    name = stoves[cycle.stove_id].name
                    own = ledger.under(site_at(cycle.end_ms))
                    figures[cycle.pk] = own.figures(name, cycle.cut, distrusted(cycle))
            _save(cycles, figures)
        between()


def _save(cycles: list[Cycle], figures: dict[int, Figures]) -> None:
    for cycle in cycles:
        vars(cycle).update(asdict(figures[cycle.pk]), outdated=False)
    # One short statement, where `bulk_update` would build a CASE for each column.
    Cycle.objects.bulk_create(
        cycles,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["outdated", *Figures.__struct_fields__],
    )
