"""The forecast pages' charts, as the plain dicts that static/js/charts.js draws."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.utils.translation import gettext as _

from casebase.blast.case import Blow
from casebase.blast.stretches import lookback_seconds
from casebase.models import Forecast
from stoveops.process.site import Site

Figure = dict[str, Any]


def forecast_figure(forecast: Forecast, measured: Sequence[float], cases: Iterable[Blow]) -> Figure:
    said = forecast.said
    traces = [
        _line(_("Nearest cases"), case.alone(), "--muted/0.35", width=1)
        | {"legendgroup": "cases", "showlegend": not rank, "hoverinfo": "skip"}
        for rank, case in enumerate(cases)
    ]
    band = {"fill": "tonexty", "fillcolor": "--pen-2/0.2"}
    traces += [
        _line(_("90% band"), said.low, "--pen-2", width=0) | {"showlegend": False},
        _line(_("90% band"), said.high, "--pen-2", width=0) | band,
        _line(_("Outlet forecast"), said.outlet, "--pen-3", dash="dash"),
        _line(_("Published method"), forecast.published_curve, "--pen-4", dash="dot"),
        _line(_("Forecast"), said.blast, "--pen-2"),
        _line(_("Measured"), measured, "--pen-1"),
    ]
    if said.set_point:
        level = [round(said.set_point, 1)] * len(said.blast)
        traces.append(_line(_("Set point"), level, "--muted", width=1, dash="dash"))
    layout = {
        "xaxis": {"title": {"text": _("Minutes on blast")}},
        "yaxis": {"title": {"text": "°C"}},
    }
    return {"data": [trace for trace in traces if trace["y"]], "layout": layout}


def error_figure(rows: Sequence[tuple[Any, ...]], site: Site) -> Figure:
    """From rows of a blow's start and the errors of the forecast and its two baselines."""
    points: list[tuple[Any, ...]] = []
    for row in rows:
        if points and row[0] - points[-1][0] > lookback_seconds(site) * 1000:
            points.append((row[0] - 1, None, None, None))  # no line across a stop
        points.append(row)
    times, *errors = zip(*points, strict=True) if points else ((), (), (), ())
    styles = (
        (_("Forecast"), "--pen-2", "solid"),
        (_("Published method"), "--pen-4", "dot"),
        (_("Previous blow"), "--muted", "dash"),
    )
    # A lone point draws no line, and markers are slow only in their thousands.
    mode = "lines+markers" if len(points) < 200 else "lines"
    traces = [
        _line(name, [error and round(error, 2) for error in column], colour, dash=dash)
        | {"x": times, "mode": mode}
        for (name, colour, dash), column in zip(styles, errors, strict=True)
    ]
    axis = {"title": {"text": _("Mean absolute error, °C")}, "rangemode": "tozero"}
    return {"data": traces, "layout": {"yaxis": axis}}


def _line(name: str, values: Sequence[float | None], colour: str, **style: Any) -> Figure:
    return {
        "name": name,
        "mode": "lines",
        "x": list(range(len(values))),
        "y": list(values),
        "line": {"color": colour, **style},
    }
