"""The page of weights and thresholds."""

from collections.abc import Sequence
from typing import Any

import msgspec
from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from casebase.admin.confirming import PublishingAdmin
from casebase.admin.records import history_page
from casebase.blast import case as blast
from casebase.blast.library import Method
from casebase.dome import case as dome
from casebase.models import CaseSettings, Subject
from casebase.publishing import Change, Patch
from casebase.retrieval.attribute import Attribute
from stoveops.plant.models import Battery
from stoveops.process.advice import say

MAX_WEIGHT = 100
DEVIATIONS = _("In standard deviations of the approved cases.")

# A field's name is the part of the settings that it belongs to, then its name in that part.
THRESHOLDS: dict[str, dict[str, forms.Field]] = {
    "blast": {
        "method": forms.ChoiceField(
            label=_("Method"),
            choices=[
                (Method.ADAPTED.value, _("Adapted cases")),
                (Method.PUBLISHED.value, _("As published (the baseline)")),
            ],
        ),
        "min_cases": forms.IntegerField(
            label=_("Warn under this many cases"), min_value=1, max_value=10_000
        ),
        "max_distance": forms.FloatField(
            label=_("Warn beyond this distance"),
            help_text=DEVIATIONS,
            min_value=0.01,
            max_value=100,
        ),
    },
    "dome": {
        "deviation": forms.FloatField(
            label=_("Deviation that raises a problem"), help_text="°C", min_value=0.1, max_value=100
        ),
        "max_distance": forms.FloatField(
            label=_("Reuse a case within"), help_text=DEVIATIONS, min_value=0, max_value=10
        ),
        "lag_seconds": forms.FloatField(
            label=_("Judge a move after"), help_text=_("seconds"), min_value=20, max_value=900
        ),
    },
}
ATTRIBUTES: dict[str, Sequence[Attribute]] = {"blast": blast.ATTRIBUTES, "dome": dome.ATTRIBUTES}
FIELDS = {
    f"{part}_{name}": field for part in THRESHOLDS for name, field in THRESHOLDS[part].items()
} | {
    f"{part}_weight_{each.name}": forms.FloatField(
        label=_(each.label), min_value=0, max_value=MAX_WEIGHT
    )
    for part in ATTRIBUTES
    for each in ATTRIBUTES[part]
}


class BaseSettingsForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for part in THRESHOLDS:
            settings = getattr(self.instance, f"{part}_settings")
            for name in THRESHOLDS[part]:
                self.initial[f"{part}_{name}"] = getattr(settings, name)
            for each in ATTRIBUTES[part]:
                weight = settings.weights.get(each.name, each.weight)
                self.initial[f"{part}_weight_{each.name}"] = weight

    def clean(self) -> None:
        for part, needed in (("blast", blast.PUBLISHED), ("dome", dome.ATTRIBUTES)):
            if all(self.cleaned_data.get(f"{part}_weight_{each.name}") == 0 for each in needed):
                raise forms.ValidationError(
                    _("At least one of the paper's attributes needs a weight.")
                )

    def change(self) -> Change:
        """Only what differs from the defaults is stored."""
        fields: dict[str, Any] = {}
        for part in THRESHOLDS:
            usual = msgspec.to_builtins(getattr(CaseSettings(), f"{part}_settings"))
            chosen = {name: self.cleaned_data[f"{part}_{name}"] for name in THRESHOLDS[part]}
            chosen["weights"] = {
                each.name: weight
                for each in ATTRIBUTES[part]
                if (weight := self.cleaned_data[f"{part}_weight_{each.name}"]) != each.weight
            }
            fields[part] = {name: value for name, value in chosen.items() if value != usual[name]}
        names = ", ".join(self.changed_data)
        summary = say("Changed {names}", names=names) if names else say("Changed no setting")
        return Change(
            self.instance.battery, summary, [Patch(Subject.SETTINGS, self.instance.pk, fields)]
        )


def _section(title: Any, part: str, *, weights: bool) -> Any:
    names = [n for n in FIELDS if n.startswith(part) and n.startswith(f"{part}_weight_") == weights]
    return title, {"fields": names}


@admin.register(CaseSettings)
class CaseSettingsAdmin(PublishingAdmin):
    form = type("SettingsForm", (BaseSettingsForm,), dict(FIELDS))
    fieldsets = [
        _section(_("Blast forecast"), "blast", weights=False),
        _section(_("Dome controller"), "dome", weights=False),
        _section(_("Weights in the distance between blast cases"), "blast", weights=True),
        _section(_("Weights in the distance between dome cases"), "dome", weights=True),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[CaseSettings]:
        """Every battery has settings. They are stored when they are first looked at."""
        missing = [CaseSettings(battery=each) for each in Battery.objects.filter(casesettings=None)]
        CaseSettings.objects.bulk_create(missing, ignore_conflicts=True)
        return super().get_queryset(request).select_related("battery")

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        return history_page(self, request, object_id)
