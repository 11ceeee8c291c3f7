"""A case as flat fields. The admin form and the importer check a case with the same ones."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from casebase.blast import case as blast
from casebase.dome import case as dome
from casebase.models import BlastCase, DomeCase, Subject
from casebase.publishing import Change, Patch, cases_named
from casebase.retrieval.attribute import Attribute
from stoveops.plant.models import Stove
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.speech import in_english

MAX_CURVE_POINTS = 1440  # a day's blow
LEAST_ATTRIBUTES = 3  # with fewer, a case is as near to any problem as to the next


class CurveField(forms.CharField):
    """Temperatures as text, so that a curve fits in one spreadsheet cell."""

    widget = forms.Textarea(attrs={"rows": 3, "cols": 100})

    def __init__(self, label: Any, help_text: Any, bounds: tuple[float, float]) -> None:
        super().__init__(label=label, help_text=help_text, required=False)
        self.bounds = bounds

    def prepare_value(self, value: Any) -> Any:
        return curve_text(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[float]:
        # A comma before one or two digits is a decimal mark, since no point is so small.
        text = re.sub(r"(?<=\d),(?=\d\d?(?![\d.]))", ".", super().clean(value))
        words = re.findall(r"[^\s,;]+", text)
        if len(words) > MAX_CURVE_POINTS:
            raise forms.ValidationError(_("A curve has at most %d points.") % MAX_CURVE_POINTS)
        return [self._point(number, word) for number, word in enumerate(words, 1)]

    def _point(self, number: int, word: str) -> float:
        low, high = self.bounds
        try:
            if low <= float(word) <= high:
                return float(word)
        except ValueError:
            pass
        raise forms.ValidationError(
            _("Point %(number)d, “%(word)s”, is not a temperature from %(low)d to %(high)d °C.")
            % {"number": number, "word": word[:20], "low": low, "high": high}
        )


def curve_text(points: Sequence[float]) -> str:
    return " ".join(map(str, points))


@dataclass(frozen=True)
class Layout:
    """The fields of one kind of case, besides its stove."""

    model: Any
    subject: Subject
    attributes: Sequence[Attribute]
    solution: dict[str, forms.Field]

    def fields(self) -> dict[str, forms.Field]:
        own = forms.fields_for_model(self.model, ["status", "note"])
        return own | {each.name: _attribute_field(each) for each in self.attributes} | self.solution

    def flatten(self, case: Any) -> dict[str, Any]:
        stored = case.values | getattr(case, "curves", {}) | vars(case)
        names = ("status", "note", *(each.name for each in self.attributes), *self.solution)
        return {name: stored.get(name) for name in names}

    def columns(self, flat: Mapping[str, Any]) -> dict[str, Any]:
        """The model's fields, from clean flat ones. Raises InputError if they make no case."""
        values = {a.name: flat[a.name] for a in self.attributes if flat.get(a.name) is not None}
        if len(values) < LEAST_ATTRIBUTES:
            raise InputError(_("A case needs at least %d attributes.") % LEAST_ATTRIBUTES)
        columns = {"status": flat["status"], "note": flat["note"], "values": values}
        if self.subject is Subject.DOME:
            gas_step, air_step = flat["gas_step"] or 0.0, flat["air_step"] or 0.0
            if not gas_step and not air_step:
                raise InputError(_("A case must move a valve: give gas_step or air_step."))
            return columns | {"gas_step": gas_step, "air_step": air_step, "effect": flat["effect"]}
        if len(flat["blast_curve"] or ()) < 2:
            raise InputError(_("A case needs a blast_curve of at least two points."))
        return columns | {"curves": {name: flat[name] for name in self.solution if flat[name]}}


def _attribute_field(attribute: Attribute) -> forms.Field:
    low, high = attribute.bounds
    return forms.FloatField(
        label=_(attribute.label),
        help_text=attribute.unit and _(attribute.unit),
        required=False,
        min_value=low,
        max_value=high,
    )


def _step_field(label: Any) -> forms.Field:
    return forms.FloatField(
        label=label,
        help_text=_("% of travel"),
        required=False,
        min_value=-dome.MAX_STEP,
        max_value=dome.MAX_STEP,
    )


EACH_MINUTE = _("°C for each minute from the start of the blow, parted by spaces.")
EACH_STEP = _("°C for each ten minutes after light-off. Provisional forecasts use it.")
BLAST = Layout(
    BlastCase,
    Subject.BLAST,
    blast.ATTRIBUTES,
    {
        "blast_curve": CurveField(_("Blast"), EACH_MINUTE, blast.HOT),
        "outlet_curve": CurveField(_("Outlet"), EACH_MINUTE, blast.HOT),
        "dome_curve": CurveField(_("Dome on blast"), EACH_MINUTE, blast.HOT),
        "burn_dome_curve": CurveField(_("Dome on gas"), EACH_STEP, blast.HOT),
        "burn_waste_gas_curve": CurveField(_("Waste gas on gas"), EACH_STEP, blast.WASTE),
    },
)
DOME = Layout(
    DomeCase,
    Subject.DOME,
    dome.ATTRIBUTES,
    {
        "gas_step": _step_field(_("Gas valve increment")),
        "air_step": _step_field(_("Air valve increment")),
        "effect": forms.fields_for_model(DomeCase, ["effect"])["effect"],
    },
)


class StoveField(forms.ModelChoiceField):
    def label_from_instance(self, stove: Any) -> str:
        return f"{stove.battery}, {stove}"


class CaseForm(forms.ModelForm):
    layout: Layout

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial.update(self.layout.flatten(self.instance))
        self.fields["stove"].disabled = bool(self.instance.pk)

    def clean(self) -> None:
        if not self.errors:
            try:
                self.columns = self.layout.columns(self.cleaned_data)
            except InputError as error:
                raise forms.ValidationError(str(error)) from None

    def change(self) -> Change:
        case, stove = self.instance, self.cleaned_data["stove"]
        if case.pk:
            summary = say("Edited {what}", what=cases_named(self.layout.subject, [case.pk]))
        else:
            kind = in_english(case._meta.verbose_name)
            summary = say("Added a {kind} for {stove}", kind=kind, stove=stove.name)
        patch = Patch(self.layout.subject, case.pk, {**self.columns, "stove_id": stove.pk})
        return Change(stove.battery, summary, [patch])


def form_of(layout: Layout) -> type[CaseForm]:
    stove = StoveField(Stove.objects.none())  # each request offers its engineer's own
    declared = {"layout": layout, "stove": stove, **layout.fields()}
    return type(f"{layout.model.__name__}Form", (CaseForm,), declared)
