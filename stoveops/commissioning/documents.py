"""A finished run's report as text for the terminal, and as one HTML file that needs no server."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from stoveops.commissioning.figures import figures_of
from stoveops.commissioning.models import Run
from stoveops.commissioning.report import HOLDING, Report
from stoveops.control.conditions import controller_name
from stoveops.speech import spoken

INLINED = {
    "base_css": "css/base.css",
    "parts_css": "css/parts.css",
    "plotly_js": "plotly/plotly.min.js",
    "charts_js": "js/charts.js",
}


def report_context(run: Run) -> dict[str, Any]:
    context = {"run": run, "battery": run.battery, "report": run.report}
    if not run.report:
        return context
    fallbacks = [spoken(controller_name(name)) for name in run.report.ranking]
    return context | {"figures": figures_of(run.report), "fallbacks": fallbacks}


def file_name(run: Run) -> str:
    return f"commissioning-{run.battery.slug}-{run.pk}.html"


def as_html(run: Run) -> str:
    inlined = {
        key: Path(str(finders.find(name))).read_text("utf-8") for key, name in INLINED.items()
    }
    return render_to_string("commissioning/standalone.html", report_context(run) | inlined)


def as_text(report: Report) -> Iterator[str]:
    hours = max(row.hours for row in report.coverage)
    cycles = sum(row.whole_cycles for row in report.coverage)
    yield f"History: {hours:.1f} hours, {cycles} whole cycles."
    yield from (f"Warning: {finding}" for finding in report.findings)
    cases = report.cases
    yield f"Cases: {cases.blast} blast, {cases.dome} dome."
    if cases.forecast_error is not None:
        yield (
            f"Blast forecast on later cycles: {cases.forecast_error:.1f} °C mean error "
            f"(the previous blow: {cases.previous_blow_error:.1f} °C)."
        )
    for own in report.heat.stoves if report.heat else ():
        yield (
            f"Stored heat of {own.stove}: the end of a blow is fitted to {own.error:.1f} °C "
            f"(the previous blow: {own.previous_blow_error:.1f} °C)."
        )
    if agreement := report.agreement:
        yield (
            f"rl agrees with its teacher on the twin {agreement.accuracy:.1%} of the time "
            f"(always hold: {agreement.always_hold:.1%})."
        )
    yield f"\nSimulated for {report.trial_hours:g} hours on a twin with a {report.twin_grade} fit:"
    yield "Controller  Meters  Flame loss °C  Unburnt %  Travel %/h  Dome peak °C  Fallback"
    for entry in report.scoreboard:
        verdict = "" if entry.controller == HOLDING else entry.objection or "Fit."
        yield (
            f"{entry.controller:12}{'yes' if entry.metered else 'no':6}{entry.flame_loss:15.1f}"
            f"{entry.unburnt:11.2f}{entry.valve_travel:12.0f}{entry.dome_peak:14.0f}  {verdict}"
        ).rstrip()
    yield f"\nFallbacks, best first: {', '.join(report.ranking) or 'none, so the valves hold'}."
