"""The form on which an engineer corrects a file's tag map."""

from collections.abc import Iterator
from typing import Any

import msgspec
from django import forms
from django.forms import BoundField
from django.utils.translation import gettext_lazy as _

from stoveops.historian.names import name_key
from stoveops.historian.options import Options
from stoveops.historian.preview import FoundTag, Preview, state_codes
from stoveops.historian.tagmap import EVERY_STOVE, FIELDS, QualityCodes, TagMap, Tags, code_key
from stoveops.process.errors import InputError
from stoveops.process.signals import Phase
from stoveops.process.units import UNITS
from stoveops.speech import retold
from stoveops.transfer.models import ImportRun

# With two fields each, these stay within Django's limit on a form's fields.
MAX_TAGS_SHOWN = 400

_UNKNOWN = ("", _("As the file shows"))
_UNITS = [(unit, unit) for units in UNITS.values() for unit in units]
_PHASE_LABELS = {
    Phase.ON_GAS: _("On gas"),
    Phase.ON_BLAST: _("On blast"),
    Phase.CHANGEOVER: _("Changeover"),
    Phase.BOTTLED: _("Bottled"),
}


class MappingForm(forms.Form):
    date_order = forms.ChoiceField(
        label=_("Date order (--date-order)"),
        required=False,
        choices=[
            _UNKNOWN,
            ("dmy", _("Day, month, year")),
            ("mdy", _("Month, day, year")),
            ("ymd", _("Year, month, day")),
        ],
    )
    decimal = forms.ChoiceField(
        label=_("Decimal mark (--decimal)"),
        required=False,
        choices=[_UNKNOWN, ("point", _("Point: 1,234.5")), ("comma", _("Comma: 1.234,5"))],
    )
    time_zone = forms.CharField(label=_("Time zone (--time-zone)"), required=False, max_length=64)
    good = forms.CharField(label=_("Good quality codes"), required=False, max_length=200)

    def __init__(self, run: ImportRun, data: Any = None) -> None:
        self.preview = msgspec.convert(run.preview, Preview)
        self._run, self._map = run, msgspec.convert(run.tag_map, TagMap)
        self.tags = sorted(self.preview.tags, key=lambda tag: not tag.target)[:MAX_TAGS_SHOWN]
        good = ", ".join(map(str, self._map.quality.good))
        super().__init__(data, initial=run.options | {"good": good}, label_suffix="")
        self.fields["time_zone"].widget.attrs["placeholder"] = run.battery.site.battery.time_zone
        self._add_tag_fields(Tags(self._map, run.battery.site))

    def _add_tag_fields(self, tags: Tags) -> None:
        targets = [("", _("Leave out"))] + [
            (f"{stove}.{field}", f"{stove}.{field}")
            for stove in (*tags.stoves, EVERY_STOVE)
            for field in FIELDS
        ]
        for index, tag in enumerate(self.tags):
            tag.target = str(tags.target(tag.names, self.preview.stove_column) or "")
            units = [("", tag.unit or _("As is")), *_UNITS]
            self.fields[f"target_{index}"] = _choice(tag, targets, tag.target)
            self.fields[f"unit_{index}"] = _choice(tag, units, tags.unit(tag.names))
        for phase, label in _PHASE_LABELS.items():
            codes = ", ".join(code for code in self._map.phases if tags.phase(code) is phase)
            self.fields[phase] = forms.CharField(label=label, required=False, initial=codes)

    @property
    def tag_rows(self) -> Iterator[tuple[FoundTag, BoundField, BoundField]]:
        for index, tag in enumerate(self.tags):
            yield tag, self[f"target_{index}"], self[f"unit_{index}"]

    @property
    def phase_fields(self) -> list[BoundField]:
        return [self[phase] for phase in Phase]

    @property
    def option_fields(self) -> list[BoundField]:
        return [self[name] for name in self.base_fields]

    @property
    def state_codes(self) -> list[str]:
        return state_codes(self.tags)

    def clean(self) -> None:
        codes = [code_key(c) for phase in Phase for c in _listed(self.cleaned_data.get(phase, ""))]
        if len(set(codes)) < len(codes):
            raise forms.ValidationError(_("A state code can stand for only one phase."))
        if not self.errors:
            try:
                Tags(self.tag_map(), self._run.battery.site)
            except InputError as error:
                raise forms.ValidationError(retold(error)) from None

    def tag_map(self) -> TagMap:
        """The engineer's choices, along with the map's entries for tags of other files."""
        chosen = self.cleaned_data
        shown = {name_key(name) for tag in self.tags for name in tag.names}

        def entries(known: dict[str, str], prefix: str) -> dict[str, str]:
            kept = {name: value for name, value in known.items() if name_key(name) not in shown}
            picked = {tag.names[0]: chosen[f"{prefix}_{i}"] for i, tag in enumerate(self.tags)}
            return kept | {name: value for name, value in picked.items() if value}

        tags = entries(self._map.tags, "target")
        # A tag under one of our own names needs an entry only to send it elsewhere, or nowhere.
        unmapped = Tags(TagMap(), self._run.battery.site)
        for tag in self.tags:
            own = unmapped.target(tag.names, self.preview.stove_column)
            if own and tags.setdefault(tag.names[0], "") == str(own):
                del tags[tag.names[0]]
        return TagMap(
            tags,
            {code: str(phase) for phase in Phase for code in _listed(chosen[phase])},
            entries(self._map.units, "unit"),
            QualityCodes([*_listed(chosen["good"])]),
        )

    def options(self) -> Options:
        chosen = {name: self.cleaned_data[name] for name in ("date_order", "decimal", "time_zone")}
        stated = {name: value for name, value in chosen.items() if value}
        return Options(**stated, encoding=self._run.options.get("encoding"))


def _choice(tag: FoundTag, choices: list[tuple[str, Any]], initial: str | None) -> forms.Field:
    widget = forms.Select({"aria-label": tag.names[0]})
    return forms.ChoiceField(choices=choices, initial=initial, required=False, widget=widget)


def _listed(text: str) -> list[str]:
    return [code.strip() for code in text.split(",") if code.strip()]
