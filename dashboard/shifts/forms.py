"""What people type in the log and on the reports. `stoveops.shifts.logbook` judges the log's."""

from collections.abc import Callable
from secrets import token_urlsafe
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.forms import ActionForm, DayField, PeriodFilter
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.shifts.rota import MAX_SHIFTS
from stoveops.transfer.export_choices import Format

MAX_EXPORT_DAYS = 366
MAX_SEARCH_CHARACTERS = 200


def _text(label: Any, *, required: bool = True) -> forms.CharField:
    # No `maxlength`, at which a browser would silently cut off a long paste.
    return forms.CharField(label=label, required=required, widget=forms.Textarea({"rows": 3}))


def _token() -> forms.CharField:
    return forms.CharField(max_length=100, initial=token_urlsafe, widget=forms.HiddenInput)


class ShiftChoice(forms.Form):
    day = DayField(required=False)
    shift = forms.IntegerField(required=False, min_value=0, max_value=MAX_SHIFTS)


class LogForm(ActionForm):
    def stored_by(self, write: Callable[..., object]) -> bool:
        """Pass on what was typed. A refusal shows on the form, which keeps the text."""
        if not self.is_valid():
            return False
        try:
            write(**self.cleaned_data)
        except InputError as error:
            self.add_error(None, str(error))
        return not self.errors


class NoteForm(LogForm):
    text = _text(_("New note"))
    stove = forms.ChoiceField(label=_("About"), required=False)
    standing = forms.BooleanField(label=_("Show it to later shifts until closed"), required=False)
    token = _token()

    def __init__(self, battery: Battery, data: Any = None) -> None:
        super().__init__(data)
        choices = [("", _("All stoves")), *((name, name) for name in battery.site.battery.stoves)]
        self.fields["stove"].choices = choices  # type: ignore[attr-defined]


class CorrectionForm(LogForm):
    text = _text(_("Corrected text"))
    token = _token()


class HandoverForm(LogForm):
    text = _text(_("What the next shift should know"), required=False)


class SearchForm(ActionForm):
    words = forms.CharField(
        label=_("Words, writer or stove"), required=False, max_length=MAX_SEARCH_CHARACTERS
    )
    before = forms.IntegerField(required=False, min_value=1, widget=forms.HiddenInput)


class ExportForm(PeriodFilter):
    rows = forms.ChoiceField(
        label=_("Rows"), choices={"shifts": _("For each shift"), "days": _("For each day")}
    )
    format = forms.TypedChoiceField(
        label=_("Format"), choices={Format.XLSX: "Excel", Format.CSV: "CSV"}, coerce=Format
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, auto_id="export-%s", **options)
        self.fields["first"].required = self.fields["last"].required = True

    def clean(self) -> None:
        super().clean()
        first, last = map(self.cleaned_data.get, ("first", "last"))
        if first and last and (last - first).days >= MAX_EXPORT_DAYS:
            most = {"most": MAX_EXPORT_DAYS}
            raise forms.ValidationError(_("An export covers at most %(most)d days.") % most)
