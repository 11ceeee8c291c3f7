from typing import Any

from django import forms
from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _

from dashboard.forms import PeriodFilter
from stoveops.plant.models import Battery, Cycle

ORDERS = {
    "": _("Newest first"),
    "gas_per_heat": _("Least gas per heat"),
    "-gas_per_heat": _("Most gas per heat"),
    "blast_lowest": _("Coldest blast"),
    "-dome_peak": _("Hottest dome"),
    "-waste_gas_peak": _("Hottest waste gas"),
}


class CycleFilter(PeriodFilter):
    """A cycle belongs to the day of its light-off."""

    stove = forms.ChoiceField(label=_("Stove"), required=False)
    order = forms.ChoiceField(label=_("Order"), required=False, choices=ORDERS)

    def __init__(self, battery: Battery, query: Any) -> None:
        super().__init__(query)
        self.battery = battery
        self.stoves = {stove.name: stove for stove in battery.stoves.order_by("name")}
        choices = [("", _("All")), *((name, name) for name in self.stoves)]
        self.fields["stove"].choices = choices  # type: ignore[attr-defined]

    def cycles(self) -> QuerySet[Cycle]:
        if not self.is_valid():
            return Cycle.objects.none()
        name, order = self.cleaned_data["stove"], self.cleaned_data["order"]
        period = self.period(self.battery)
        found = Cycle.objects.filter(
            stove__in=[self.stoves[name]] if name else self.stoves.values(),
            gas_start_ms__gte=period.start,
            gas_start_ms__lt=period.stop,
        )
        figure = F(order.removeprefix("-"))
        direction = figure.desc if order.startswith("-") else figure.asc
        by_figure = [F("outdated").asc(), direction(nulls_last=True)] if order else []
        return found.select_related("stove").order_by(*by_figure, "-gas_start_ms", "stove_id")
