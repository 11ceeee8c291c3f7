from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.forms import ActionForm, DayField
from dashboard.words import controller_label
from stoveops.control.equipment import equipment_of
from stoveops.control.models import StoveControl
from stoveops.plant.models import Battery


class StartForm(ActionForm):
    since = DayField(label=_("First day"), required=False)
    until = DayField(label=_("Last day"), required=False)
    policy = forms.BooleanField(label=_("Train the rl policy"), required=False, initial=True)


class ControllersForm(ActionForm):
    """Each stove's main controller and its fallback, from those in service."""

    def __init__(self, battery: Battery, data: Any = None) -> None:
        super().__init__(data)
        setup, self.stoves = equipment_of(battery).setup, battery.stoves_by_name.values()
        controls = {c.stove_id: c for c in StoveControl.objects.filter(stove__battery=battery)}
        fallbacks = [(name, controller_label(name)) for name in setup.fallbacks]
        best = _("Best fit (%s)") % fallbacks[0][1] if fallbacks else _("None: hold")
        for stove in self.stoves:
            control = controls.get(stove.pk) or StoveControl()
            self.fields[f"main-{stove.pk}"] = forms.ChoiceField(
                label=stove.name,
                choices=[(name, controller_label(name)) for name in setup.controllers],
                initial=control.main,
                widget=forms.Select({"aria-label": _("Main controller of %s") % stove}),
            )
            self.fields[f"fallback-{stove.pk}"] = forms.ChoiceField(
                label=stove.name,
                choices=[("", best), *fallbacks],
                initial=control.fallback,
                required=False,
                widget=forms.Select({"aria-label": _("Fallback of %s") % stove}),
            )

    def rows(self) -> list[tuple[Any, forms.BoundField, forms.BoundField]]:
        return [(s, self[f"main-{s.pk}"], self[f"fallback-{s.pk}"]) for s in self.stoves]
