"""Which of the audit log's entries a reader asks for, and may see."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from dashboard.forms import DayField
from stoveops.access.roles import batteries_for, limited
from stoveops.audit.models import AuditEntry
from stoveops.audit.search import between
from stoveops.process.samples import YEARS

MAX_WORDS = 10
LOOKUPS = {"battery": "battery", "stove": "stove__iexact"}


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
