"""The page from which a trainer upsets a simulated battery."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from stoveops.access.roles import Role, batteries_for, require_role
from stoveops.collector.faults import clear_faults, inject_fault, list_faults
from stoveops.plant.models import Battery
from stoveops.simulator.faults import Fault, FaultKind

# Each with what to watch for.
STOVE_FAULTS = {
    FaultKind.DEAD: (_("Dead gas meter"), _("It reads zero. The fallback controller takes over.")),
    FaultKind.FROZEN: (_("Frozen gas meter"), _("It holds its last value until it is caught.")),
    FaultKind.DRIFT: (_("Drifting gas meter"), _("It goes a quarter low over 15 minutes.")),
    FaultKind.SPIKES: (_("Spiking gas meter"), _("One sample in twenty is wild.")),
    FaultKind.OPEN_THERMOCOUPLE: (_("Open dome thermocouple"), _("Optimising stops.")),
    FaultKind.STICKING_VALVE: (_("Sticking gas valve"), _("It ignores the moves sent to it.")),
}
BATTERY_FAULTS = {
    FaultKind.PRESSURE_DIP: (_("Gas pressure dip"), _("The header loses over half its pressure.")),
    FaultKind.LEAN_GAS: (_("Lean gas"), _("The heating value falls, and the best ratio with it.")),
    FaultKind.FURNACE_STOP: (
        _("Furnace stop"),
        _("Blast and gas stop, and the stoves are bottled."),
    ),
}
FAULTS = STOVE_FAULTS | BATTERY_FAULTS
DIP_SIZE = 0.55  # deep enough for the alarm, but not for the PLC's trip


class FaultForm(forms.Form):
    inject = forms.ChoiceField(required=False, choices=[(kind.value, "") for kind in FAULTS])
    clear = forms.IntegerField(required=False)


def faults(request: HttpRequest) -> HttpResponse:
    simulated = [battery for battery in batteries_for(request.user) if battery.simulated]
    battery = next((it for it in simulated if request.GET.get("battery") in (None, it.slug)), None)
    if battery is None:
        raise Http404
    if request.method == "POST":
        _change_faults(request, battery)
        return redirect(request.get_full_path())
    active = [
        (key, FAULTS.get(fault.kind, [fault.kind])[0], fault.stove)
        for key, fault in list_faults(battery).items()
    ]
    context = {"stove_faults": STOVE_FAULTS, "battery_faults": BATTERY_FAULTS, "active": active}
    return render(request, "demo/faults.html", {"battery": battery, **context})


def _change_faults(request: HttpRequest, battery: Battery) -> None:
    require_role(request.user, *Role, battery=battery)
    form = FaultForm(request.POST)
    form.fields["stove"] = forms.ChoiceField(
        required=False, choices=[(name, name) for name in battery.stoves_by_name]
    )
    if not form.is_valid():
        messages.error(request, _("That is not one of the faults or stoves on this page."))
    elif kind := form.cleaned_data["inject"]:
        size = DIP_SIZE if kind == FaultKind.PRESSURE_DIP else None
        fault = Fault(FaultKind(kind), form.cleaned_data["stove"] or None, size=size)
        inject_fault(battery, fault, request.user)
    else:
        clear_faults(battery, request.user, form.cleaned_data["clear"])
