"""A cycle's figures in words. One that cannot be trusted is never shown as a number."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from dashboard.words import NO_VALUE, Notice, Tone, amount, signal_label
from stoveops.plant.models import Cycle
from stoveops.process.site import Site


class Column(NamedTuple):
    field: str
    label: Any
    unit: Any
    decimals: int = 0
    divisor: float = 1
    limit: str = ""  # the site's


COLUMNS = (
    Column("burn_seconds", _("On gas"), _("min"), divisor=60),
    Column("blow_seconds", _("On blast"), _("min"), divisor=60),
    Column("gas", _("Gas"), "Nm³"),
    Column("heat", _("Blast heat"), "GJ", 1),
    Column("gas_per_heat", _("Gas per heat"), "Nm³/GJ", 1),
    Column("dome_peak", _("Dome peak"), "°C", limit="dome_max"),
    Column("waste_gas_peak", _("Waste gas peak"), "°C", limit="waste_gas_max"),
    Column("blast_mean", _("Mean blast"), "°C"),
    Column("blast_lowest", _("Lowest blast"), "°C"),
)


class Cell(NamedTuple):
    text: str
    over_limit: bool = False


@dataclass
class CycleRow:
    cycle: Cycle
    site: Site

    @property
    def cells(self) -> list[Cell]:
        return [self._cell(column) for column in COLUMNS]

    @property
    def remarks(self) -> list[Notice]:
        cycle = self.cycle
        remarks = [Notice(Tone.NORMAL, gettext(cycle.excluded))] if cycle.excluded else []
        if not cycle.finished:
            return [Notice(Tone.NORMAL, gettext("Not finished.")), *remarks]
        if cycle.outdated:
            return [Notice(Tone.NORMAL, gettext("Its figures are being worked out.")), *remarks]
        failed = gettext("Instrument failed: %(signal)s")
        faults = (failed % {"signal": signal_label(name)} for name in cycle.failed)
        return [*(Notice(Tone.WARNING, fault) for fault in faults), *remarks]

    def _cell(self, column: Column) -> Cell:
        value = getattr(self.cycle, column.field)
        if value is None or self.cycle.outdated:
            return Cell(NO_VALUE)
        over = bool(column.limit) and value > getattr(self.site.limits, column.limit)
        return Cell(amount(value / column.divisor, column.decimals, column.unit), over)
