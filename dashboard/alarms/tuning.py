"""The page on which an engineer changes one alarm's delays and deadband."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from dashboard.alarms.forms import TuneForm
from stoveops.access.roles import Role, role_required
from stoveops.alarms import tuning
from stoveops.alarms.catalogue import CATALOGUE, Kind
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.speech import spoken


@role_required(Role.ENGINEER)
def tune(request: HttpRequest, slug: str, kind: str) -> HttpResponse:
    if kind not in CATALOGUE:
        raise Http404
    battery, kind = get_object_or_404(Battery, slug=slug), Kind(kind)
    form = TuneForm(kind, tuning.timings_of(battery)[kind], request.POST or None)
    if form.is_valid():
        try:
            tuning.tune(battery, kind, form.timing, form.cleaned_data["reason"], request.user)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _("The new tuning applies from the next reading."))
            return redirect("alarms:catalogue", slug)
    context = {"battery": battery, "form": form, "title": spoken(CATALOGUE[kind].title)}
    return render(request, "alarms/tune.html", context)
