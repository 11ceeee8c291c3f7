"""What a trend's address asks for. The page and its data read the same one."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from dashboard.trends.overlays import BEST, PREVIOUS
from dashboard.words import signal_label
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.process.periods import DAY_MS, MINUTE_MS, Stretch, parse_period
from stoveops.process.samples import YEARS, from_ms
from stoveops.process.signals import SIGNALS

SHORTEST_MS, LONGEST_MS = MINUTE_MS, 366 * DAY_MS
USUAL_MINUTES = 480
WINDOWS = {
    10: _("10 min"),
    60: _("1 h"),
    USUAL_MINUTES: _("8 h"),
    1440: _("24 h"),
    7 * 1440: _("7 days"),
    30 * 1440: _("30 days"),
    365 * 1440: _("1 year"),
}
USUAL_SIGNALS = ["dome_temp", "waste_gas_temp", "blast_temp"]
OVERLAYS = {PREVIOUS: _("Previous cycle"), BEST: _("Best cycle")}
MARKS = {"phases": _("Phases"), "decisions": _("Decisions"), "alarms": _("Alarms")}


def _boxes(label: Any, choices: Any) -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(label=label, choices=choices, required=False, widget=widget)


class TrendForm(forms.Form):
    """Without `start` or `end`, the trend is live and shows the last `minutes`."""

    stove = _boxes(_("Stoves"), [])
    signal = _boxes(_("Signals"), lambda: [(name, signal_label(name)) for name in SIGNALS])
    overlay = _boxes(_("Overlay"), OVERLAYS)
    mark = _boxes(_("Mark"), MARKS)
    minutes = forms.IntegerField(
        label=_("Minutes"), required=False, min_value=1, max_value=LONGEST_MS // MINUTE_MS
    )
    start = forms.CharField(label=_("From"), required=False)
    end = forms.CharField(label=_("To"), required=False)

    def __init__(self, battery: Battery, query: QueryDict) -> None:
        self.battery, self.now_ms, query = battery, battery.now_ms, query.copy()
        usual = {"stove": battery.stoves_by_name, "signal": USUAL_SIGNALS, "mark": MARKS}
        for name, values in usual.items():
            given = [value for value in dict.fromkeys(query.getlist(name)) if value]
            none_wanted = name == "mark" and name in query
            query.setlist(name, given if given or none_wanted else list(values))
        super().__init__(query, label_suffix="")
        stoves = [(name, name) for name in battery.stoves_by_name]
        self.fields["stove"].choices = stoves  # type: ignore[attr-defined]

    def clean(self) -> None:
        asked = self.cleaned_data
        length_ms = (asked.get("minutes") or USUAL_MINUTES) * MINUTE_MS
        start, end = (self._instant(name) for name in ("start", "end"))
        end = end or (start + length_ms if start else self.now_ms)
        self.period: Stretch = (start or end - length_ms, end)
        if not self.errors and not SHORTEST_MS <= end - self.period[0] <= LONGEST_MS:
            raise forms.ValidationError(
                _("The end must be from 1 minute to 366 days after the start.")
            )

    @property
    def faults(self) -> list[str]:
        named = (f"{field.label}: {error}" for field in self for error in field.errors)
        return [*named, *map(str, self.non_field_errors())]

    @property
    def pickers(self) -> list[forms.BoundField]:
        return [self[name] for name in ("stove", "signal", "overlay", "mark")]

    def _instant(self, name: str) -> int | None:
        if not (text := self.cleaned_data.get(name)):
            return None
        try:
            time_ms = parse_period(_with_plus(text), None, self.battery.site).start
            if from_ms(time_ms).year in YEARS:
                return time_ms
        except InputError:
            pass
        self.add_error(name, _("Enter a time such as 2026-03-14T08:00."))
        return None


def _with_plus(time: str) -> str:
    """The + of an offset that was typed into an address arrives as a space."""
    return time.replace(" ", "+") if "T" in time else time
