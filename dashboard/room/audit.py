"""The audit log, which every role may read."""

import json
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Any, NamedTuple

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from stoveops.audit.models import AuditEntry
from stoveops.plant.models import Battery
from stoveops.process.samples import YEARS

PAGE_SIZE = 50
LOOKUPS = {"battery": "battery", "stove": "stove__iexact", "before": "pk__lt"}


class Line(NamedTuple):
    entry: AuditEntry
    time: str
    detail: str


class AuditFilter(forms.Form):
    battery = forms.ChoiceField(label=_("Battery"), required=False)
    stove = forms.CharField(label=_("Stove"), required=False, max_length=20)
    words = forms.CharField(label=_("User, action or text"), required=False, max_length=200)
    day = forms.DateField(
        label=_("Day"), required=False, widget=forms.DateInput(attrs={"type": "date"})
    )
    before = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, query: Any) -> None:
        super().__init__(query, label_suffix="")
        batteries = list(Battery.objects.all())
        self.zones = {battery.slug: battery.site.zone for battery in batteries}
        choices = [("", _("All")), *((battery.slug, battery.name) for battery in batteries)]
        self.fields["battery"].choices = choices  # type: ignore[attr-defined]

    def clean_day(self) -> Any:
        day = self.cleaned_data["day"]
        if day and day.year not in YEARS:
            raise forms.ValidationError(_("Enter a valid date."))
        return day

    def zone_of(self, battery: str) -> tzinfo:
        """Entries about no battery are shown in the first battery's zone."""
        return self.zones.get(battery) or next(iter(self.zones.values()), UTC)

    def entries(self) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return AuditEntry.objects.none()
        asked, found = self.cleaned_data, AuditEntry.objects.all()
        for name, lookup in LOOKUPS.items():
            if asked[name]:
                found = found.filter(**{lookup: asked[name]})
        for word in asked["words"].split():
            found = found.filter(
                Q(user__icontains=word) | Q(action__icontains=word) | Q(summary__icontains=word)
            )
        if asked["day"]:
            start = datetime.combine(asked["day"], time(), self.zone_of(asked["battery"]))
            found = found.filter(time__gte=start, time__lt=start + timedelta(days=1))
        return found


@require_safe
def audit_log(request: HttpRequest) -> HttpResponse:
    """Paged by id, so that new entries never shift a page, and no page counts the whole log."""
    form = AuditFilter(request.GET)
    entries = list(form.entries()[: PAGE_SIZE + 1])
    lines = [
        Line(
            entry,
            f"{entry.time.astimezone(form.zone_of(entry.battery)):%Y-%m-%d %H:%M:%S %Z}",
            json.dumps(entry.detail, indent=2, ensure_ascii=False) if entry.detail else "",
        )
        for entry in entries[:PAGE_SIZE]
    ]
    older = lines[-1].entry.pk if len(entries) > PAGE_SIZE else None
    return render(request, "room/audit.html", {"form": form, "lines": lines, "older": older})
