"""A report's figures as the lines of its tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _

from dashboard.words import NO_VALUE, amount
from stoveops.shifts.figures import Figures

WELL_COVERED = 0.95  # with less, a figure is marked as resting on part of the time


class Line(NamedTuple):
    name: str  # in `Figures`
    label: Any
    unit: Any = ""  # may be a lazy translation
    decimals: int = 0
    rests_on: str = ""  # the share of the time that the figure was measured for

    def written(self, figures: Figures) -> str:
        value = getattr(figures, self.name)
        if value is None:
            return NO_VALUE
        return amount(value * (100 if self.unit == "%" else 1), self.decimals, self.unit)

    def is_partial(self, figures: Figures) -> bool:
        if not self.rests_on or getattr(figures, self.name) is None:
            return False
        return min(getattr(figures, self.rests_on) or 0, figures.coverage or 0) < WELL_COVERED


class Cell(NamedTuple):
    text: str
    partial: bool


_SECTIONS: Sequence[tuple[Any, Sequence[Line]]] = (
    (
        _("Fuel and blast"),
        (
            Line("gas_per_heat", _("Gas per unit of blast heat"), "Nm³/GJ", 1, "metered"),
            Line("cycle_gas_per_heat", _("The same, over whole cycles"), "Nm³/GJ", 1),
            Line("cycles", _("Whole cycles measured")),
            Line("gas", _("Gas burnt"), "Nm³", 0, "gas_coverage"),
            Line("heat", _("Blast heat"), "GJ", 0, "heat_coverage"),
            Line("blast_mean", _("Mean blast temperature"), "°C", 1, "blast_coverage"),
            Line("blast_lowest", _("Lowest blast temperature"), "°C", 1, "blast_coverage"),
            Line("forecast_error", _("Forecast error"), "°C", 1),
        ),
    ),
    (
        _("Control"),
        (
            Line("hours_on_gas", _("Time on gas"), "h", 1, "coverage"),
            Line("auto_share", _("Time in auto"), "%", 1),
            Line("recommendations", _("Recommendations")),
            Line("approvals", _("Approved")),
            Line("overrides", _("Overrides")),
            Line("rejections", _("Rejected")),
            Line("unanswered", _("Expired unanswered")),
        ),
    ),
    (
        _("Limits"),
        (
            Line("dome_highest", _("Highest dome temperature"), "°C", 0, "dome_coverage"),
            Line(
                "waste_gas_highest",
                _("Highest waste gas temperature"),
                "°C",
                0,
                "waste_gas_coverage",
            ),
            Line("breaches", _("Limit breaches"), "", 0, "dome_coverage"),
            Line("breach_minutes", _("Time past a limit"), _("min"), 0, "dome_coverage"),
            Line("alarms", _("Alarms")),
        ),
    ),
    (
        _("Data coverage"),
        (
            Line("coverage", _("Time with readings"), "%", 1),
            Line("gas_coverage", _("Gas flow, while on gas"), "%", 1),
            Line("heat_coverage", _("Blast heat, while on blast"), "%", 1),
        ),
    ),
)
LINES = {line.name: line for _title, lines in _SECTIONS for line in lines}


def headlines(figures: Figures) -> dict[str, tuple[Line, Cell]]:
    return {name: (line, _cell(line, figures)) for name, line in LINES.items()}


def table(columns: Sequence[Figures]) -> list[tuple[Any, list[tuple[Line, list[Cell]]]]]:
    return [
        (title, [(line, [_cell(line, figures) for figures in columns]) for line in lines])
        for title, lines in _SECTIONS
    ]


def _cell(line: Line, figures: Figures) -> Cell:
    return Cell(line.written(figures), line.is_partial(figures))
