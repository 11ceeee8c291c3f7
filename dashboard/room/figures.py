"""The live charts, as plotly figures for static/js/room/plots.js.

A trace with a `source` of [stove, column] gets its points from the browser's trend.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from dashboard.room.blast import Curve
from dashboard.room.timeline import AHEAD_MINUTES
from dashboard.room.trend import charge_key
from dashboard.words import controller_label, signal_label
from stoveops.control.loop.orders import CONTROLLERS, Mode
from stoveops.process.periods import MINUTE_MS
from stoveops.process.signals import SIGNALS
from stoveops.process.site import Site

Json = dict[str, Any]

PENS = dict(zip(CONTROLLERS, ("--pen-2", "--pen-3", "--pen-4", "--pen-5"), strict=True))
ROW_GAP = 0.07  # of a chart's height
LEVEL_MARGIN = 52  # pixels
BLAST_REACH = 20  # °C that a blast chart shows at least, either way
CLOCK_TICKS = [
    {"dtickrange": [None, MINUTE_MS - 1], "value": "%H:%M:%S"},
    {"dtickrange": [MINUTE_MS - 1, None], "value": "%H:%M"},
]


class Level(NamedTuple):
    value: float
    label: str
    dash: str = "dash"


class Row(NamedTuple):
    """One of the plots that a chart stacks over its time axis."""

    title: str
    traces: list[Json]
    levels: Sequence[Level] = ()
    height: float = 1


def temperatures(site: Site, stove: str, small: bool = False) -> Json:
    limits = site.limits
    dome = [Level(limits.dome_max, _("limit")), Level(limits.dome_target, _("target"), "dot")]
    waste_gas = [Level(limits.waste_gas_max, _("limit"))]
    rows = [
        Row(_axis_title("dome_temp"), [_signal(stove, "dome_temp")], dome, 1.3),
        Row(_axis_title("waste_gas_temp"), [_signal(stove, "waste_gas_temp")], waste_gas),
    ]
    figure = _stacked(rows, legend=False)
    if small:
        _lay_titles_flat(figure["layout"])
    return figure


def comparison(stove: str) -> Json:
    """Each controller's advice against the valve and the dome, shaded by who was in charge."""
    advised = [
        _line(stove, name, controller_label(name), pen, "gas_valve", width=1.3)
        for name, pen in PENS.items()
    ]
    # Broad and underneath, so that advice to hold it where it is can still be seen.
    valve = _line(stove, "valve_on_gas", _("Actual valve"), "--edge/0.55", "gas_valve", width=5)
    rows = [
        Row(_axis_title("dome_temp"), [_signal(stove, "dome_temp") | {"showlegend": False}]),
        Row(_axis_title("gas_valve"), [valve, *advised], height=2),
    ]
    shades = {}
    for name, pen in PENS.items():
        label = controller_label(name)
        shades[charge_key(name, Mode.AUTO)] = [_("%s in auto") % label, f"{pen}/0.2"]
        shades[charge_key(name, Mode.ADVISORY)] = [_("%s advising") % label, f"{pen}/0.06"]
    return _stacked(rows, legend=True) | {
        "shading": {"source": [stove, "charge"], "shades": shades}
    }


def firing(site: Site, stove: str) -> Json:
    def pair(kind: str) -> list[Json]:
        return [
            _signal(stove, f"{line}_{kind}", pen)
            | {"name": name, "legendgroup": line, "showlegend": kind == "valve"}
            for line, name, pen in (("gas", _("Gas"), "--pen-1"), ("air", _("Air"), "--pen-2"))
        ]

    lowest = Level(site.limits.gas_pressure_min, _("limit"))
    rows = [
        Row(_("Valves, %"), pair("valve")),
        Row(_("Flows, Nm³/h"), pair("flow")),
        Row(_("Pressures, kPa"), pair("pressure"), [lowest]),
    ]
    return _stacked(rows, legend=True)


def blast(
    site: Site, curves: dict[str, Curve], measured: float | None, set_point: float | None
) -> Json:
    """The hot blast main so far, and each stove's forecast from here on."""
    traces = [_signal(name, "blast_temp") | {"name": name} for name in site.battery.stoves]
    for name, curve in curves.items():
        traces += forecast_traces(curve, curve.times_ms, _("%s forecast") % name)
    levels = [Level(set_point, _("set point"), "dot")] if set_point else []
    figure = _stacked([Row("°C", traces, levels)], legend=False)
    figure["layout"]["yaxis"] |= blast_span(set_point or measured)
    return figure | {"ahead_ms": AHEAD_MINUTES * MINUTE_MS}


def forecast_traces(curve: Curve, x: list[float], name: str) -> list[Json]:
    band = {
        "x": x + x[::-1],
        "y": curve.high + curve.low[::-1],
        "name": _("90% band"),
        "mode": "none",
        "fill": "toself",
        "fillcolor": "--pen-2/0.2",
        "hoverinfo": "skip",
    }
    line = drawn(x, curve.blast_temp, name, "--pen-2", dash="dot" if curve.provisional else "dash")
    return [band, line] if curve.low else [line]


def drawn(x: list[float], y: list[float], name: str, pen: str, **line: Any) -> Json:
    """A trace that brings its own points."""
    return {"x": x, "y": y, **_style(name, pen, "blast_temp", **line)}


def add_level(layout: Json, level: Level, axis: str = "y") -> None:
    """A line across the plot, named in the margin, where no trace can run through the name."""
    place = {"xref": "paper", "yref": axis}
    line = {"color": "--edge", "width": 1, "dash": level.dash}
    ends = {"x0": 0, "x1": 1, "y0": level.value, "y1": level.value}
    name = {"text": level.label, "x": 1, "y": level.value, "xanchor": "left", "showarrow": False}
    layout.setdefault("shapes", []).append({"type": "line", "line": line, **place, **ends})
    layout.setdefault("annotations", []).append({"font": {"size": 11}, **place, **name})


def blast_span(around: float | None) -> Json:
    """For a y axis. Scaled to fit, the ripple of a blast that is held flat would fill the chart."""
    if around is None:
        return {}
    middle = round(around, -1)
    return {"autorangeoptions": {"include": [middle - BLAST_REACH, middle + BLAST_REACH]}}


def _stacked(rows: list[Row], legend: bool) -> Json:
    margin = {"t": 28 if legend else 6, "r": LEVEL_MARGIN, "b": 22}
    layout: Json = {"shapes": [], "hoversubplots": "axis", "showlegend": legend, "margin": margin}
    layout["xaxis"] = {"tickformatstops": CLOCK_TICKS}
    data: list[Json] = []
    unit = (1 - ROW_GAP * (len(rows) - 1)) / sum(row.height for row in rows)
    bottom = 0.0
    for index, row in enumerate(reversed(rows)):
        suffix = index + 1 if index else ""
        top = min(1.0, bottom + unit * row.height)
        title = {"text": row.title, "font": {"size": 12}}
        layout[f"yaxis{suffix}"] = {"domain": [bottom, top], "title": title, "fixedrange": True}
        for level in row.levels:
            add_level(layout, level, f"y{suffix}")
        data[:0] = [trace | {"yaxis": f"y{suffix}"} for trace in row.traces]
        bottom = top + ROW_GAP
    return {"data": data, "layout": layout, "timed": True}


def _lay_titles_flat(layout: Json) -> None:
    """Upright titles need more height than a small chart's rows have."""
    for name, axis in layout.items():
        if name.startswith("yaxis"):
            corner = {"xref": "paper", "yref": "paper", "x": 0, "y": axis["domain"][1]}
            look = {"yanchor": "top", "showarrow": False, "bgcolor": "--surface/0.85"}
            layout["annotations"].append(axis.pop("title") | corner | look)
    layout["margin"] |= {"l": 38, "r": 40}


def _signal(stove: str, signal: str, pen: str = "--pen-1") -> Json:
    return _line(stove, signal, signal_label(signal), pen, signal)


def _line(stove: str, column: str, name: str, pen: str, like: str, **line: Any) -> Json:
    return {"source": [stove, column], **_style(name, pen, like, **line)}


def _style(name: str, pen: str, like: str, **line: Any) -> Json:
    """`like` is the signal whose unit and decimals the trace has."""
    hover = f"%{{y:.{SIGNALS[like].decimals}f}} {SIGNALS[like].unit}"
    line = {"color": pen, "width": 1.7} | line
    return {"name": name, "mode": "lines", "line": line, "hovertemplate": hover}


def _axis_title(signal: str) -> str:
    return f"{signal_label(signal)}, {SIGNALS[signal].unit}"
