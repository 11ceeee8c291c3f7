"""Each form changes one part of what is asked of a battery, and leaves the rest as it is."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from msgspec.structs import replace

from stoveops.control.decisions import MAX_REASON_CHARACTERS
from stoveops.control.desk import Desk
from stoveops.control.wishes import Wishes
from stoveops.pacing.demand import ALLOWANCE_RANGE, LONGEST_ALLOWANCE_HOURS, set_point_range
from stoveops.process.periods import HOUR_MS

USUAL_ALLOWANCE_HOURS = 4
SHORTEST_ALLOWANCE_HOURS = 0.25


class DemandForm(forms.Form):
    title: Any
    view: str

    seen = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, desk: Desk, seen: int, data: Any = None) -> None:
        auto_id = f"{self.view.partition(':')[2]}-%s"  # the three share a page
        super().__init__(data, auto_id=auto_id, initial={"seen": seen}, label_suffix="")
        self.desk = desk
        self.fill_in()

    def fill_in(self) -> None:
        """From the battery, and the demand in force."""
        raise NotImplementedError

    def wishes(self) -> Wishes:
        raise NotImplementedError


class SetPointForm(DemandForm):
    title, view = _("Blast set point"), "pacing:set_point"

    def fill_in(self) -> None:
        site = self.desk.battery.site
        lowest, highest = set_point_range(site)
        self.fields["set_point"] = forms.FloatField(
            label=_("Set point, °C"),
            min_value=lowest,
            max_value=highest,
            initial=f"{self.desk.loop.set_point or 0:g}",
            help_text=_("The site file has %(usual)g °C.")
            % {"usual": site.battery.blast_set_point or 0},
        )

    def wishes(self) -> Wishes:
        asked, usual = (
            self.cleaned_data["set_point"],
            self.desk.battery.site.battery.blast_set_point,
        )
        return replace(self.desk.loop.wishes, set_point=None if asked == usual else asked)


class AllowanceForm(DemandForm):
    title, view = _("Gas allowance"), "pacing:allowance"

    flow = forms.FloatField(
        label=_("For all stoves together, Nm³/h"),
        required=False,
        min_value=ALLOWANCE_RANGE[0],
        max_value=ALLOWANCE_RANGE[1],
        help_text=_("Leave it empty for no limit."),
    )
    hours = forms.FloatField(
        label=_("For the next, hours"),
        min_value=SHORTEST_ALLOWANCE_HOURS,
        max_value=LONGEST_ALLOWANCE_HOURS,
        initial=USUAL_ALLOWANCE_HOURS,
    )

    def fill_in(self) -> None:
        if flow := self.desk.loop.demand.gas_allowance:
            self.initial["flow"] = round(flow)

    def wishes(self) -> Wishes:
        flow, hours = self.cleaned_data["flow"], self.cleaned_data["hours"]
        until_ms = flow and self.desk.battery.now_ms + round(hours * HOUR_MS)
        return replace(self.desk.loop.wishes, gas_allowance=flow, allowance_until_ms=until_ms)


class ServiceForm(DemandForm):
    title, view = _("Stoves"), "pacing:service"

    def fill_in(self) -> None:
        demand = self.desk.loop.demand
        self.fields["out"] = forms.MultipleChoiceField(
            label=_("Out for repair"),
            choices=[(name, name) for name in self.desk.controls],
            initial=demand.out_of_service,
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
        self.fields["pacing"] = forms.BooleanField(
            label=_("Pace the firing rate"), initial=demand.pacing, required=False
        )

    def wishes(self) -> Wishes:
        out = tuple(name for name in self.desk.controls if name in self.cleaned_data["out"])
        return replace(
            self.desk.loop.wishes, out_of_service=out, pacing=self.cleaned_data["pacing"]
        )


class ReasonForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason, for the audit log"), required=False, max_length=MAX_REASON_CHARACTERS
    )


DEMAND_FORMS = (SetPointForm, AllowanceForm, ServiceForm)
