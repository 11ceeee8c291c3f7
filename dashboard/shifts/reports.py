"""The report of a shift or a day, on the screen, on paper and as a file."""

from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from dashboard.downloads import streamed
from dashboard.shifts import lines
from dashboard.shifts.choosing import Chosen, query_of
from dashboard.shifts.curve import blast_curve
from dashboard.shifts.forms import ExportForm
from dashboard.shifts.summary import Listed, Summary
from dashboard.words import number, signal_label
from stoveops.plant.staleness import newest_ms
from stoveops.process.blast_heat import COLD_BLAST
from stoveops.process.signals import SIGNALS
from stoveops.shifts.breaches import Breach
from stoveops.shifts.figures import Figures
from stoveops.shifts.report import Report
from stoveops.shifts.rota import Shift


@require_safe
@never_cache
def report(request: HttpRequest, slug: str) -> HttpResponse:
    chosen = Chosen(request, slug, days_too=True)
    summary = Summary(chosen)
    last_heard = _last_heard(chosen, summary.report)
    # On a site with only imported history, the menu would otherwise lead to a page of dashes.
    if last_heard and not request.GET:
        chosen.shift, summary = last_heard, Summary(chosen)
    found = summary.report
    columns = _columns(chosen, found)
    whole = columns[0][1]
    context = {
        "title": _("Daily report") if chosen.whole_day else _("Shift report"),
        "figures": whole,
        "headlines": lines.headlines(whole),
        "columns": [heading for heading, _figures in columns],
        "table": lines.table([figures for _heading, figures in columns]),
        "well_covered": lines.WELL_COVERED,
        "cold_blast": round(COLD_BLAST),
        "curve": blast_curve(found.minutes, chosen.period),
        "breaches": Listed.of([_breach(it) for it in found.breaches(chosen.period)]),
        "summary": summary,
        "last_heard": last_heard and query_of(last_heard.day, last_heard.number),
        "moved_back": chosen.shift is last_heard,
    }
    return chosen.page(request, "report", context)


@require_safe
def export(request: HttpRequest, slug: str) -> HttpResponseBase:
    chosen = Chosen(request, slug)
    month = {"first": chosen.present.day.replace(day=1), "last": chosen.present.day}
    form = ExportForm(request.GET or None, initial=month)
    if not form.is_valid():
        status = HTTPStatus.BAD_REQUEST if form.errors else HTTPStatus.OK
        context = {"battery": chosen.battery, "form": form}
        return render(request, "shifts/export.html", context, status=status)
    from stoveops.shifts.exporting import export_reports

    first, last, rows, kind = map(
        form.cleaned_data.__getitem__, ("first", "last", "rows", "format")
    )
    pieces = export_reports(chosen.battery, first, last, kind, by_shift=rows == "shifts")
    return streamed(request, pieces, kind, f"{slug}-{rows}-{first}-{last}.{kind}")


def _columns(chosen: Chosen, found: Report) -> list[tuple[str, Figures]]:
    """The whole, then a day's shifts, then the stoves."""
    shifts = chosen.shifts_begun(chosen.day) if chosen.whole_day else []
    return [
        (_("Whole day") if chosen.whole_day else _("All stoves"), found.figures(chosen.period)),
        *((shift.name, found.figures(shift.period)) for shift in shifts),
        *((stove.name, found.figures(chosen.period, stove)) for stove in found.stoves),
    ]


def _breach(breach: Breach) -> dict[str, Any]:
    signal = SIGNALS[breach.signal]
    decimals = max(signal.decimals, 1)
    worst, limit = (f"{number(it, decimals)} {signal.unit}" for it in (breach.worst, breach.limit))
    shown = {"label": signal_label(signal.name), "worst": worst, "limit": limit}
    return breach._asdict() | shown | {"seconds": 60 * breach.minutes}


def _last_heard(chosen: Chosen, found: Report) -> Shift | None:
    """For a period with no readings: the last earlier shift that has some."""
    if found.minutes.seconds.any():
        return None
    newest = (newest_ms(stove, end_ms=chosen.period.start) or 0 for stove in found.stoves)
    return chosen.calendar.shift_at(last_ms) if (last_ms := max(newest)) else None
