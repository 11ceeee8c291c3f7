"""Where engineers add and revoke wall displays."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from dashboard.forms import ActionForm
from stoveops.access.roles import Role, role_required
from stoveops.displays.keys import add_display, revoke_display
from stoveops.displays.models import Display
from stoveops.plant.models import Battery


class DisplayForm(ActionForm):
    name = forms.CharField(label=_("Where it hangs"), max_length=100)


@never_cache
@role_required(Role.ENGINEER)
def displays(request: HttpRequest, slug: str) -> HttpResponse:
    battery, form = get_object_or_404(Battery, slug=slug), DisplayForm(request.POST or None)
    link = None
    if form.is_valid():
        # Shown in this answer alone, since a redirect would have to store it.
        secret = add_display(battery, form.cleaned_data["name"], request.user)
        link, form = f"{request.build_absolute_uri(reverse('wall:pair'))}#{secret}", DisplayForm()
    listed = battery.displays.filter(revoked_at=None).order_by("name")
    context = {"battery": battery, "form": form, "link": link, "displays": listed}
    return render(request, "wall/displays.html", context)


@require_POST
def revoke(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    revoke_display(get_object_or_404(Display, battery__slug=slug, pk=pk), request.user)
    return redirect("wall:displays", slug)
