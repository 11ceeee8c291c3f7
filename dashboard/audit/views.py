"""The audit log, which every role may read, search and export for its own batteries."""

import json
from typing import NamedTuple

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dashboard.audit.exporting import export_entries
from dashboard.audit.forms import AuditFilter
from dashboard.downloads import streamed
from stoveops.audit.log import spoken_summary
from stoveops.audit.models import AuditEntry
from stoveops.audit.search import newest
from stoveops.transfer.export_choices import Format

PAGE_SIZE = 50


class Line(NamedTuple):
    entry: AuditEntry
    time: str
    summary: str
    detail: str


@require_safe
def audit_log(request: HttpRequest) -> HttpResponseBase:
    """Paged by id, so that new entries never shift a page, and no page counts the whole log."""
    entries: list[AuditEntry] = []
    form, older = AuditFilter(request), None
    if form.is_valid():
        if "export" in request.GET:
            return streamed(request, export_entries(form), Format.CSV, "audit-log.csv")
        found, before = form.entries(), form.cleaned_data["before"]
        found = found.filter(pk__lt=before) if before else found
        entries, older = newest(found, form.cleaned_data["words"], PAGE_SIZE)
    lines = [
        Line(
            entry,
            f"{entry.time.astimezone(form.zone_of(entry.battery)):%Y-%m-%d %H:%M:%S %Z}",
            spoken_summary(entry),
            json.dumps(entry.detail, indent=2, ensure_ascii=False) if entry.detail else "",
        )
        for entry in entries
    ]
    return render(request, "audit/log.html", {"form": form, "lines": lines, "older": older})
