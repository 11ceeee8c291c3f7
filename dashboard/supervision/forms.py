"""What the comparison is asked for."""

from datetime import datetime
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.forms import ActionForm
from dashboard.words import controller_label
from stoveops.control.loop.orders import CONTROLLERS
from stoveops.plant.models import Battery, Stove
from stoveops.process.periods import DAY_MS
from stoveops.process.samples import YEARS, to_ms
from stoveops.shifts.agreement import Followed
from stoveops.shifts.models import calendar_of

THIS_SHIFT = "shift"
PERIODS = {
    THIS_SHIFT: _("This shift"),
    "1": _("24 hours"),
    "7": _("7 days"),
    "30": _("30 days"),
    "365": _("A year"),
}
DEFAULTS = {"first": "expert", "second": "rl", "days": "1", "page": "1"}


class PlantTimeField(forms.DateTimeField):
    """Leaves the time as it was typed: Django would put it in the server's zone."""

    widget = forms.DateTimeInput(attrs={"type": "datetime-local"})

    def to_python(self, value: Any) -> datetime | None:
        if not value:
            return None
        try:
            moment = datetime.fromisoformat(value.strip())
        except ValueError:
            moment = None
        if moment is None or moment.year not in YEARS:
            raise forms.ValidationError(self.error_messages["invalid"])
        return moment


def _controller(label: Any) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label, choices=lambda: [(name, controller_label(name)) for name in CONTROLLERS]
    )


class ComparisonForm(ActionForm):
    first = _controller(_("Controller"))
    second = _controller(_("Against"))
    stove = forms.ChoiceField(label=_("Stove"), required=False)
    start = PlantTimeField(label=_("From"), required=False)
    end = PlantTimeField(label=_("To"), required=False)
    days = forms.ChoiceField(choices=PERIODS, widget=forms.HiddenInput)
    followed = forms.TypedChoiceField(
        choices=[(it.value, it.name) for it in Followed],
        coerce=lambda code: Followed(int(code)),
        required=False,
        empty_value=None,
        widget=forms.HiddenInput,
    )
    page = forms.IntegerField(min_value=1, widget=forms.HiddenInput)
    # Later pages keep the first one's present, so that new episodes do not shift them.
    now = forms.IntegerField(min_value=0, required=False, widget=forms.HiddenInput)

    def __init__(self, battery: Battery, query: dict[str, Any]) -> None:
        super().__init__(DEFAULTS | query)
        self.battery, self._stoves = battery, list(battery.stoves.order_by("pk"))
        choices = [("", _("All")), *((stove.name, stove.name) for stove in self._stoves)]
        self.fields["stove"].choices = choices  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.errors:
            return
        asked = self.cleaned_data
        if asked["first"] == asked["second"]:
            raise forms.ValidationError(_("Choose two different controllers."))
        present_ms = self.battery.now_ms
        self.now_ms = min(asked["now"] or present_ms, present_ms)
        end_ms = min(self._ms(asked["end"]) or self.now_ms + 1, self.now_ms + 1)
        self.period = range(self._ms(asked["start"]) or self._usual_start_ms(end_ms), end_ms)
        if not self.period:
            raise forms.ValidationError(_("The range must start in the past, and before its end."))

    @property
    def stoves(self) -> list[Stove]:
        return [it for it in self._stoves if self.cleaned_data["stove"] in ("", it.name)]

    def _usual_start_ms(self, end_ms: int) -> int:
        if self.cleaned_data["days"] == THIS_SHIFT:
            return calendar_of(self.battery).shift_at(end_ms - 1).period.start
        return end_ms - int(self.cleaned_data["days"]) * DAY_MS

    def _ms(self, moment: datetime | None) -> int | None:
        zone = self.battery.site.zone
        return to_ms(moment.replace(tzinfo=moment.tzinfo or zone)) if moment else None
