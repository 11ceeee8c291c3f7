"""A stove's blow against its forecast, minute by minute from the blow's start."""

import msgspec
import numpy as np
from django.utils.translation import gettext as _

from casebase.blast.case import STEP_SECONDS
from casebase.blast.schedule import Kind
from casebase.forecasting import summary
from casebase.models import Forecast
from dashboard.room.blast import Curve
from dashboard.room.figures import (
    LEVEL_MARGIN,
    Json,
    Level,
    add_level,
    blast_span,
    drawn,
    forecast_traces,
)
from dashboard.room.panel import StovePanel
from stoveops.plant.readings import load_columns
from stoveops.process.periods import MINUTE_MS
from stoveops.process.signals import Phase

LONGEST_BLOW_MINUTES = 600


def blow_figure(panel: StovePanel, curve: Curve | None) -> Json:
    blowing = panel.phase is Phase.ON_BLAST
    traces = []
    if curve:
        name = _("Next blow, provisional") if curve.provisional else _("Forecast")
        traces += forecast_traces(curve, curve.minutes, name)
        if curve.outlet_temp:
            name = _("Outlet forecast")
            traces.append(drawn(curve.minutes, curve.outlet_temp, name, "--pen-4", dash="dash"))
        if curve.kind is Kind.UPDATE:
            traces += _forecast_at_start(panel)
    traces += _this_blow(panel) if blowing else _last_blow(panel)
    if not traces:
        return {"data": [], "layout": {"xaxis": {"visible": False}, "yaxis": {"visible": False}}}
    set_point = panel.set_point
    minutes = {"text": _("Minutes into the blow"), "font": {"size": 12}}
    layout: Json = {
        "xaxis": {"title": minutes, "rangemode": "tozero"},
        "yaxis": {"title": {"text": "°C", "font": {"size": 12}}, **blast_span(set_point)},
        "margin": {"r": LEVEL_MARGIN},
        "hovermode": "x unified",
        "showlegend": True,
    }
    if set_point:
        add_level(layout, Level(set_point, _("set point"), "dot"))
    return {"data": traces, "layout": layout}


def _forecast_at_start(panel: StovePanel) -> list[Json]:
    """An update follows what has been measured, so alone it would hide how wrong we were."""
    first = panel.control.stove.forecasts.filter(kind=Kind.START, pending=True).first()
    return [_past_forecast(first, _("Forecast at the start"))] if first else []


def _past_forecast(row: Forecast, name: str) -> Json:
    curve = msgspec.convert(summary(row), Curve)
    return drawn(curve.minutes, curve.blast_temp, name, "--edge", dash="dash")


def _this_blow(panel: StovePanel) -> list[Json]:
    start_ms, now_ms = panel.finding.phase_since_ms, panel.finding.time_ms
    last_ms = min(now_ms, start_ms + LONGEST_BLOW_MINUTES * MINUTE_MS)
    signals = {"blast_temp": (_("Measured"), "--pen-1"), "outlet_temp": (_("Outlet"), "--pen-4")}
    times, *columns = load_columns(panel.control.stove, [*signals], start_ms, last_ms).T
    minutes = ((times - start_ms) / MINUTE_MS).round().astype(int)
    means = [_mean_by_minute(minutes, column) for column in columns]
    return [
        drawn(list(range(len(mean))), mean, name, pen)
        for mean, (name, pen) in zip(means, signals.values(), strict=True)
        if mean
    ]


def _mean_by_minute(minutes: np.ndarray, values: np.ndarray) -> list[float]:
    """NaN, and so a gap in the line, for a minute with no reading."""
    known = ~np.isnan(values)
    counts = np.bincount(minutes[known])
    sums = np.bincount(minutes[known], values[known])
    return (sums / np.where(counts, counts, np.nan)).round(1).tolist()


def _last_blow(panel: StovePanel) -> list[Json]:
    scored = panel.control.stove.forecasts.filter(kind=Kind.START, pending=False)
    last = scored.order_by("-start_ms").first()
    if last is None or not last.measured:
        return []
    minutes = [step * STEP_SECONDS / 60 for step in range(len(last.measured))]
    measured = drawn(minutes, last.measured, _("Last blow"), "--pen-1")
    return [measured, _past_forecast(last, _("Its forecast"))]
