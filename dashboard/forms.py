"""What the forms of several pages are built on."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.process.periods import parse_period
from stoveops.process.samples import YEARS


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")

    def validate(self, day: date | None) -> None:
        super().validate(day)
        if day and day.year not in YEARS:
            raise forms.ValidationError(self.error_messages["invalid"])


class ActionForm(forms.Form):
    def __init__(self, data: Any = None, **options: Any) -> None:
        super().__init__(data, label_suffix="", **options)

    def read(self) -> dict[str, Any]:
        if not self.is_valid():
            faults = (f"{field.label}: {field.errors[0]!s}" for field in self if field.errors)
            raise InputError(" ".join(faults))
        return self.cleaned_data


class PeriodFilter(ActionForm):
    first = DayField(label=_("From"), required=False)
    last = DayField(label=_("To"), required=False)

    def clean(self) -> None:
        first, last = map(self.cleaned_data.get, ("first", "last"))
        if first and last and last < first:
            raise forms.ValidationError(_("The last day is before the first."))

    @property
    def bounds(self) -> dict[str, str]:
        """As an export takes them: the end is the midnight after the last day."""
        first, last = self.cleaned_data["first"], self.cleaned_data["last"]
        days: dict[str, date | None] = {"start": first, "end": last and last + timedelta(days=1)}
        return {name: day.isoformat() if day else "" for name, day in days.items()}

    def period(self, battery: Battery) -> range:
        return parse_period(**self.bounds, site=battery.site)


@contextmanager
def refusal_shown(request: HttpRequest) -> Iterator[None]:
    """A refusal ends the block, and is told on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
