"""Signing a shift over, and correcting or closing what the log says."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from dashboard.forms import refusal_shown
from dashboard.shifts.choosing import Chosen, query_of
from dashboard.shifts.forms import CorrectionForm, HandoverForm
from dashboard.shifts.handover import log_url
from dashboard.shifts.summary import Summary
from stoveops.shifts import logbook
from stoveops.shifts.models import LogEntry, calendar_of


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def sign(request: HttpRequest, slug: str) -> HttpResponse:
    """The form names its shift, so one that is sent after the change of shift still means it."""
    chosen = Chosen(request, slug)
    form = HandoverForm(request.POST if request.method == "POST" else None)
    write = partial(logbook.hand_over, chosen.battery, chosen.shift, request.user)
    if not chosen.fault and form.stored_by(write):
        messages.success(request, _("Signed. The person who relieves you takes over on this page."))
        return redirect(log_url(chosen.battery))
    context = {"battery": chosen.battery, "chosen": chosen, "summary": Summary(chosen)}
    return _form_page(request, "shifts/sign.html", context | {"form": form})


@require_http_methods(["GET", "HEAD", "POST"])
def entry(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    """A note with all its versions, and the form that corrects it."""
    note = _entry(slug, pk)
    thread, shift = logbook.Thread(note), calendar_of(note.battery).shift_at(note.filed_ms)
    back = log_url(note.battery, query_of(shift.day, shift.number))
    sent = request.POST if request.method == "POST" else None
    form = CorrectionForm(sent, initial={"text": thread.versions[-1].text})
    if form.stored_by(partial(logbook.correct, note, request.user)):
        return redirect(back)
    context = {
        "battery": note.battery,
        "thread": thread,
        "back": back,
        "form": form if logbook.may_correct(note, request.user) else None,
    }
    return _form_page(request, "shifts/entry.html", context)


@require_POST
def close(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    return _answer(request, logbook.close, _entry(slug, pk), _("The standing note is closed."))


@require_POST
def take(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    return _answer(request, logbook.take_over, _entry(slug, pk), _("You have taken over."))


def _entry(slug: str, pk: int) -> LogEntry:
    entries = LogEntry.objects.select_related("battery")
    return get_object_or_404(entries, battery__slug=slug, pk=pk, subject=None)


def _answer(
    request: HttpRequest, write: Callable[[LogEntry, Any], LogEntry], subject: LogEntry, done: str
) -> HttpResponse:
    with refusal_shown(request):
        write(subject, request.user)
        messages.success(request, done)
    return redirect(log_url(subject.battery))


def _form_page(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    status = HTTPStatus.BAD_REQUEST if request.method == "POST" else HTTPStatus.OK
    return render(request, template, context, status=status)
