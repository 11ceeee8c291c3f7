"""What a supervisor types. These read it; `stoveops.control` judges it."""

from typing import Any, Self

from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.forms import ActionForm
from stoveops.control.decisions import MAX_REASON_CHARACTERS
from stoveops.control.loop.orders import Mode
from stoveops.control.modes import MAX_AUTO_MINUTES
from stoveops.process.site import Site

USUAL_AUTO_MINUTES = 240


def _position(label: Any, required: bool = True) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, max_value=100, required=required)


class RejectForm(ActionForm):
    reason = forms.CharField(
        label=_("Reason, if you wish"), max_length=MAX_REASON_CHARACTERS, required=False
    )


class OverrideForm(ActionForm):
    gas = _position(_("Gas valve, %"), required=False)
    air = _position(_("Air valve, %"), required=False)
    reason = forms.CharField(label=_("Reason"), max_length=MAX_REASON_CHARACTERS)


def decision_forms() -> dict[str, ActionForm]:
    """For room/acting.html."""
    return {
        "override_form": OverrideForm(auto_id="override-%s"),
        "reject_form": RejectForm(auto_id="reject-%s"),
    }


class ModeForm(ActionForm):
    mode = forms.TypedChoiceField(label=_("Mode"), choices=[(m, m) for m in Mode], coerce=Mode)


class AutoForm(ActionForm):
    gas_low = _position(_("Gas valve from, %"))
    gas_high = _position(_("Gas valve up to, %"))
    air_low = _position(_("Air valve from, %"))
    air_high = _position(_("Air valve up to, %"))
    minutes = forms.IntegerField(
        label=_("Duration, minutes"), min_value=1, max_value=MAX_AUTO_MINUTES
    )

    @classmethod
    def for_site(cls, site: Site) -> Self:
        widest = [f"{end:g}" for end in (*site.limits.gas_valve, *site.limits.air_valve)]
        initial = dict(zip(cls.base_fields, [*widest, USUAL_AUTO_MINUTES], strict=True))
        return cls(initial=initial, auto_id="auto-%s")
