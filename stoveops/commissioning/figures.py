"""A report's charts, as the plain figures that static/js/charts.js draws."""

from typing import Any

from django.utils.translation import gettext as _

from stoveops.commissioning.report import HOLDING, Entry, LineFit, Report
from stoveops.control.conditions import controller_name
from stoveops.speech import spoken

Figure = dict[str, Any]

PENS = {HOLDING: "--edge", "expert": "--pen-1", "optimizer": "--pen-2", "rl": "--pen-3"}
OTHER_PEN = "--pen-4"


def figures_of(report: Report) -> dict[str, Figure]:
    return {
        "scores": _scores(report.scoreboard),
        "traces": _traces(report.scoreboard),
        "gas": _curves({fit.stove: fit.gas for fit in report.fits}, _("Gas valve, %")),
        "air": _curves({fit.stove: fit.air for fit in report.fits}, _("Air valve, %")),
    }


def _scores(entries: list[Entry]) -> Figure:
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [_name(entry) for entry in entries],
        "x": [round(entry.flame_loss, 1) for entry in entries],
        "texttemplate": "%{x:.1f}",
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "marker": {"color": [PENS.get(entry.controller, OTHER_PEN) for entry in entries]},
    }
    layout = _axes(_("Mean flame loss, °C"), "")
    layout["yaxis"] |= {"autorange": "reversed", "ticksuffix": " "}
    return {"data": [bars], "layout": layout | {"bargap": 0.45, "margin": {"r": 40}}}


def _traces(entries: list[Entry]) -> Figure:
    lines = [
        {
            "mode": "lines",
            "name": _name(entry),
            "x": entry.trace.x,
            "y": entry.trace.y,
            "line": {"color": PENS.get(entry.controller, OTHER_PEN), "width": 1.5},
        }
        for entry in entries
    ]
    layout = _axes(_("Minutes into the first run"), _("Flame loss, °C"))
    return {"data": lines, "layout": layout | {"hovermode": "x unified"}}


def _curves(lines: dict[str, LineFit], valve_title: str) -> Figure:
    data = []
    for number, (stove, fit) in enumerate(lines.items(), start=1):
        pen, shared = f"--pen-{number}", {"name": stove, "legendgroup": stove}
        dots = {"mode": "markers", "marker": {"color": f"{pen}/0.35", "size": 4}}
        dash = "solid" if fit.metered else "dash"
        line = {"mode": "lines", "line": {"color": pen, "width": 1.5, "dash": dash}}
        data.append(shared | dots | {"x": fit.seen.x, "y": fit.seen.y, "showlegend": False})
        data.append(shared | line | {"x": fit.curve.x, "y": fit.curve.y})
    return {"data": data, "layout": _axes(valve_title, _("Flow, Nm³/h"))}


def _name(entry: Entry) -> str:
    return (
        _("never move")
        if entry.controller == HOLDING
        else spoken(controller_name(entry.controller))
    )


def _axes(x: str, y: str) -> Figure:
    return {"xaxis": {"title": {"text": x}}, "yaxis": {"title": {"text": y}}}
