from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.words import controller_label
from stoveops.control.desk import Desk
from stoveops.pacing.proof import design
from stoveops.pacing.proof.design import GasAnalysis, TrialDesign
from stoveops.pacing.trials import on_offer

USUAL = TrialDesign("expert", "optimizer")
LEAST_HEATING_VALUE = 1.5  # MJ/Nm³. Leaner gas does not burn: these were fractions, not %.


def _share(label: Any, usual: float) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, max_value=100, initial=f"{usual:g}")


class TrialForm(forms.Form):
    baseline = forms.ChoiceField(label=_("Baseline"), initial=USUAL.baseline)
    candidate = forms.ChoiceField(label=_("Candidate"), initial=USUAL.candidate)
    washout = forms.IntegerField(
        label=_("Wash-out cycles"),
        min_value=1,
        max_value=design.MOST_WASHOUT,
        initial=USUAL.washout,
    )
    measured = forms.IntegerField(
        label=_("Measured cycles"),
        min_value=design.FEWEST_MEASURED,
        max_value=design.MOST_MEASURED,
        initial=USUAL.measured,
    )
    pairs = forms.IntegerField(
        label=_("Pairs of blocks"),
        min_value=design.FEWEST_PAIRS,
        max_value=design.MOST_PAIRS,
        initial=USUAL.pairs,
    )
    advisory_counts = forms.BooleanField(label=_("Count burns in advisory too"), required=False)
    co = _share("CO", USUAL.gas.co)
    h2 = _share("H₂", USUAL.gas.h2)
    co2 = _share("CO₂", USUAL.gas.co2)
    ch4 = _share("CH₄", USUAL.gas.ch4)

    def __init__(self, desk: Desk, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        for name in ("baseline", "candidate"):
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = [(each, controller_label(each)) for each in on_offer(desk)]

    def clean(self) -> None:
        if self.errors:
            return
        shares = {name: self.cleaned_data.pop(name) for name in GasAnalysis.__struct_fields__}
        gas = self.cleaned_data["gas"] = GasAnalysis(**shares)
        if sum(shares.values()) > 100:
            raise forms.ValidationError(_("The parts of the gas add up to more than the whole."))
        if gas.heating_value < LEAST_HEATING_VALUE:
            raise forms.ValidationError(_("Such a gas would not burn. Give its parts in per cent."))

    def design(self) -> TrialDesign:
        return TrialDesign(**self.cleaned_data)
