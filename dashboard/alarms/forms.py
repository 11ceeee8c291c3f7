"""What people type on the alarm pages. These read it; `stoveops.alarms.handling` judges it."""

from typing import Any

import msgspec
from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.forms import ActionForm, PeriodFilter
from stoveops.alarms.catalogue import CATALOGUE, USUAL_TIMINGS, Kind, Point, Timing, points_of
from stoveops.alarms.handling import MAX_REASON_CHARACTERS, MAX_SHELF_MINUTES
from stoveops.alarms.models import Alarm
from stoveops.alarms.tuning import widest
from stoveops.plant.models import Battery
from stoveops.speech import spoken

USUAL_SHELF_MINUTES = 60


def _reason() -> forms.CharField:
    return forms.CharField(label=_("Reason"), max_length=MAX_REASON_CHARACTERS)


def key_of(point: Point | Alarm) -> str:
    return f"{point.kind}.{point.stove}.{point.signal}"


class ShelveForm(ActionForm):
    reason = _reason()
    minutes = forms.IntegerField(
        label=_("Minutes"), min_value=1, max_value=MAX_SHELF_MINUTES, initial=USUAL_SHELF_MINUTES
    )


class RemoveForm(ActionForm):
    point = forms.Field()
    reason = _reason()

    def __init__(self, battery: Battery, *args: Any, **options: Any) -> None:
        super().__init__(*args, auto_id="remove-%s", **options)
        points = {key_of(point): point for point in points_of(battery.site.battery.stoves)}
        self.fields["point"] = forms.TypedChoiceField(
            label=_("Alarm"),
            coerce=points.__getitem__,
            choices=[
                (key, str(Alarm(kind=it.kind, stove=it.stove, signal=it.signal)))
                for key, it in points.items()
            ],
        )


class TuneForm(ActionForm):
    delay = forms.FloatField(label=_("Delay, s"))
    clear_delay = forms.FloatField(label=_("Clears after, s"))
    deadband = forms.FloatField(label=_("Deadband"))
    reason = _reason()

    def __init__(self, kind: Kind, now: Timing, data: Any = None) -> None:
        initial = {name: f"{value:g}" for name, value in msgspec.structs.asdict(now).items()}
        super().__init__(data, initial=initial)
        for name, most in msgspec.structs.asdict(widest(kind)).items():
            values = {"usual": getattr(USUAL_TIMINGS[kind], name), "most": most}
            self.fields[name].help_text = _("Usually %(usual)g; at most %(most)g") % values
        if unit := CATALOGUE[kind].unit:
            self.fields["deadband"].label = _("Deadband, %(unit)s") % {"unit": unit}
        else:  # the condition is no analog value
            del self.fields["deadband"]

    @property
    def timing(self) -> Timing:
        asked = self.read()
        return Timing(asked["delay"], asked["clear_delay"], asked.get("deadband", 0))


class HistoryFilter(PeriodFilter):
    kind = forms.ChoiceField(
        label=_("Alarm"),
        required=False,
        choices=lambda: [("", _("All")), *((k, spoken(d.title)) for k, d in CATALOGUE.items())],
    )
    stove = forms.CharField(label=_("Stove"), required=False, max_length=20)
    before = forms.IntegerField(required=False, widget=forms.HiddenInput)
