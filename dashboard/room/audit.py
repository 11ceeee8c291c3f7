"""The audit log, which every role may read, search and export for its own batteries."""

import json
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any, NamedTuple

import msgspec
from django import forms
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from dashboard.history.downloads import streamed
from dashboard.room.words import spoken
from stoveops.access.roles import batteries_for, limited
from stoveops.audit.models import AuditEntry
from stoveops.audit.search import between, containing, newest
from stoveops.process.advice import Phrase
from stoveops.process.samples import YEARS
from stoveops.transfer.export_choices import Format

PAGE_SIZE = 50
MAX_WORDS = 10
EXPORT_BATCH = 5_000
EXPORTED = ("id", "time", "user", "action", "battery", "stove", "summary")
LOOKUPS = {"battery": "battery", "stove": "stove__iexact"}


class Line(NamedTuple):
    entry: AuditEntry
    time: str
    summary: str
    detail: str


class DayField(forms.DateField):
    widget = forms.DateInput(attrs={"type": "date"})

    def validate(self, day: date | None) -> None:
        if day and day.year not in YEARS:
            raise forms.ValidationError(_("Enter a valid date."))


class AuditFilter(forms.Form):
    battery = forms.ChoiceField(label=_("Battery"), required=False)
    stove = forms.CharField(label=_("Stove"), required=False, max_length=20)
    words = forms.CharField(label=_("User, action or text"), required=False, max_length=200)
    day = DayField(label=_("Day"), required=False)
    until = DayField(label=_("Up to"), required=False)
    before = forms.IntegerField(required=False, min_value=0, widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET, label_suffix="")
        self.user, batteries = request.user, batteries_for(request.user)
        self.batteries = {battery.slug: battery for battery in batteries}
        choices = [("", _("All")), *((battery.slug, battery.name) for battery in batteries)]
        self.fields["battery"].choices = choices  # type: ignore[attr-defined]

    def clean_words(self) -> list[str]:
        if len(words := self.cleaned_data["words"].split()) > MAX_WORDS:
            raise forms.ValidationError(_("Give at most %(most)d words.") % {"most": MAX_WORDS})
        return words

    def clean_until(self) -> date | None:
        day, until = self.cleaned_data.get("day"), self.cleaned_data["until"]
        if day and until and until < day:
            raise forms.ValidationError(_("The last day is before the first."))
        return until or day

    def zone_of(self, slug: str) -> tzinfo:
        """Entries about no battery are shown in the first battery's zone."""
        battery = self.batteries.get(slug) or next(iter(self.batteries.values()), None)
        return battery.site.zone if battery else UTC

    def entries(self) -> QuerySet[AuditEntry]:
        """Before any search for words. Only a role on every battery shows those about none."""
        asked, found = self.cleaned_data, limited(self.user, AuditEntry.objects.all(), "battery")
        for name, lookup in LOOKUPS.items():
            if asked[name]:
                found = found.filter(**{lookup: asked[name]})
        midnight = time(tzinfo=self.zone_of(asked["battery"]))
        if not asked["until"]:
            return found
        start = datetime.combine(asked["day"] or date(YEARS[0], 1, 1), midnight)
        return between(found, start, datetime.combine(asked["until"] + timedelta(1), midnight))


@require_safe
def audit_log(request: HttpRequest) -> HttpResponseBase:
    """Paged by id, so that new entries never shift a page, and no page counts the whole log."""
    entries: list[AuditEntry] = []
    form, older = AuditFilter(request), None
    if form.is_valid():
        if "export" in request.GET:
            return streamed(request, _exported(form), Format.CSV, "audit-log.csv")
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
    return render(request, "room/audit.html", {"form": form, "lines": lines, "older": older})


def spoken_summary(entry: AuditEntry) -> str:
    """In the reader's language. Plain text is translated only where the catalogue has it whole."""
    if entry.phrases is None:
        return gettext(entry.summary) if entry.summary else ""
    return " ".join(map(spoken, msgspec.convert(entry.phrases, list[Phrase])))


def _exported(form: AuditFilter) -> Iterator[bytes]:
    """Oldest first, with the summaries in English and the times in the plant's zone."""
    import polars as pl

    from stoveops.historian.writers import write_csv

    zone = str(form.zone_of(form.cleaned_data["battery"]))
    schema: dict[str, Any] = dict.fromkeys([*EXPORTED, "detail"], pl.String)
    schema |= {"id": pl.Int64, "time": pl.Datetime("us", "UTC")}
    local = pl.col("time").dt.convert_time_zone(zone).dt.to_string("%Y-%m-%dT%H:%M:%S%.3f%:z")
    batches = _batches(containing(form.entries(), form.cleaned_data["words"]))
    return write_csv(pl.DataFrame(it, schema, orient="row").with_columns(local) for it in batches)


def _batches(entries: QuerySet[AuditEntry]) -> Iterator[list[Any]]:
    """A query each, so that a slow download holds no cursor or snapshot open."""
    rows = entries.order_by("pk").values_list(*EXPORTED, Cast("detail", TextField()))
    yield (batch := list(rows[:EXPORT_BATCH]))
    while len(batch) == EXPORT_BATCH:
        yield (batch := list(rows.filter(pk__gt=batch[-1][0])[:EXPORT_BATCH]))
