"""Reports as a table: a row for the battery and for each stove, in each shift or day."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import date
from typing import Any

import polars as pl

from stoveops.plant.models import Battery
from stoveops.process.samples import from_ms
from stoveops.shifts.figures import Figures
from stoveops.shifts.models import calendar_of
from stoveops.shifts.report import Report
from stoveops.shifts.rota import DAY, Calendar
from stoveops.transfer.export_choices import Format
from stoveops.transfer.exporting import WRITERS

DECIMALS = 2

# The columns that differ from their figures' names, so that each names its unit.
_HEADINGS = {
    "coverage": "coverage_percent",
    "gas_per_heat": "gas_per_heat_nm3_gj",
    "metered": "metered_percent",
    "cycle_gas_per_heat": "cycle_gas_per_heat_nm3_gj",
    "gas": "gas_nm3",
    "gas_coverage": "gas_coverage_percent",
    "heat": "blast_heat_gj",
    "heat_coverage": "heat_coverage_percent",
    "blast_mean": "blast_mean_c",
    "blast_lowest": "blast_lowest_c",
    "blast_coverage": "blast_coverage_percent",
    "dome_highest": "dome_highest_c",
    "waste_gas_highest": "waste_gas_highest_c",
    "waste_gas_coverage": "waste_gas_coverage_percent",
    "dome_coverage": "dome_coverage_percent",
    "auto_share": "auto_percent",
    "forecast_error": "forecast_error_c",
}
_FIGURES = {field.name: _HEADINGS.get(field.name, field.name) for field in fields(Figures)}
_SCHEMA: dict[str, Any] = {
    **dict.fromkeys(("battery", "day", "shift", "stove", "start", "end"), pl.String),
    **dict.fromkeys(_FIGURES.values(), pl.Float64),
}


def export_reports(
    battery: Battery, first: date, last: date, form: Format, *, by_shift: bool
) -> Iterator[bytes]:
    days = [first + number * DAY for number in range((last - first).days + 1)]
    calendar = calendar_of(battery)  # now, while the reader's language is active
    frames = (
        pl.DataFrame(list(_rows(battery, calendar, day, by_shift)), _SCHEMA, orient="row")
        for day in days
    )
    return WRITERS[form](frames)


def _rows(battery: Battery, calendar: Calendar, day: date, by_shift: bool) -> Iterator[list[Any]]:
    whole = calendar.day_period(day)
    report = Report(battery, whole)
    parts = (
        [(it.name, it.period) for it in calendar.shifts_of(day)] if by_shift else [(None, whole)]
    )
    for name, period in parts:
        if period.start >= report.period.stop:
            return
        ends = [
            from_ms(time_ms).astimezone(calendar.zone).isoformat(timespec="seconds")
            for time_ms in (period.start, min(period.stop, report.period.stop))
        ]
        for stove in (None, *report.stoves):
            numbers = _numbers(report.figures(period, stove))
            yield [battery.name, day.isoformat(), name, stove and stove.name, *ends, *numbers]


def _numbers(figures: Figures) -> Iterator[float | None]:
    for name, heading in _FIGURES.items():
        value, scale = getattr(figures, name), 100 if heading.endswith("_percent") else 1
        yield None if value is None else round(float(value * scale), DECIMALS)
