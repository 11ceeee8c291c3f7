"""The shift log beside the shift's automatic summary, and the search through all of the log."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from dashboard.shifts.choosing import Chosen, query_of
from dashboard.shifts.forms import NoteForm, SearchForm
from dashboard.shifts.lines import headlines
from dashboard.shifts.summary import Summary
from stoveops.plant.models import Battery
from stoveops.shifts import logbook
from stoveops.shifts.logbook import Kind, Thread
from stoveops.shifts.models import calendar_of

PAGE_SIZE = 50


def log_url(battery: Battery, query: str = "") -> str:
    return f"{reverse('shifts:handover', args=[battery.slug])}?{query}".rstrip("?")


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def handover(request: HttpRequest, slug: str) -> HttpResponse:
    chosen = Chosen(request, slug)
    battery = chosen.battery
    form = NoteForm(battery, request.POST if request.method == "POST" else None)
    write = partial(logbook.add_note, battery, request.user, shift=chosen.shift)
    if not chosen.fault and form.stored_by(write):
        return redirect(log_url(battery, chosen.own_query))
    summary, before = Summary(chosen), chosen.calendar.before(chosen.shift)
    context = {
        "title": _("Handover"),
        "form": form,
        "summary": summary,
        "headlines": headlines(summary.report.figures(chosen.period)),
        "notes": [it for it in reversed(summary.threads) if it.entry.kind in logbook.NOTES],
        "standing": logbook.standing_notes(battery, chosen.period.start),
        "before": before,
        "received": _handovers(logbook.threads_in(battery, before.period)),
        "given": _handovers(summary.threads),
    }
    return chosen.page(request, "handover", context)


@require_safe
def search(request: HttpRequest, slug: str) -> HttpResponse:
    """Paged by id, so that new notes never shift a page."""
    battery, form = get_object_or_404(Battery, slug=slug), SearchForm(request.GET)
    calendar, found = calendar_of(battery), []
    if form.is_valid():
        found = logbook.search(battery, count=PAGE_SIZE + 1, **form.cleaned_data)
    shifts = [calendar.shift_at(thread.entry.filed_ms) for thread in found[:PAGE_SIZE]]
    context = {
        "battery": battery,
        "form": form,
        "found": [
            (thread, shift, log_url(battery, query_of(shift.day, shift.number)))
            for thread, shift in zip(found, shifts, strict=False)
        ],
        "older": found[PAGE_SIZE - 1].entry.pk if len(found) > PAGE_SIZE else None,
    }
    return render(request, "shifts/search.html", context)


def _handovers(threads: list[Thread]) -> list[Thread]:
    return [thread for thread in threads if thread.entry.kind == Kind.HANDED_OVER]
