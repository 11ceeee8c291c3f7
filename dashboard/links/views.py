from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from dashboard.forms import refusal_shown
from dashboard.links.summary import LinkSummary
from stoveops.access.roles import Role, limited, role_required
from stoveops.collector.writing import disable_writing, enable_writing, link_digest
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError

BATTERIES = Battery.objects.select_related("link", "link_state")


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    summaries = [LinkSummary(battery) for battery in limited(request.user, BATTERIES, "slug")]
    if len(summaries) == 1:
        return redirect("links:tags", summaries[0].battery.slug)
    return render(request, "links/index.html", {"summaries": summaries})


@require_safe
def tags(request: HttpRequest, slug: str) -> HttpResponse:
    battery = get_object_or_404(BATTERIES, slug=slug)
    context = {"summary": LinkSummary(battery), "digest": link_digest(battery.site)}
    return render(request, "links/tags.html", context)


@require_safe
@never_cache
def live(request: HttpRequest, slug: str) -> HttpResponse:
    battery = get_object_or_404(BATTERIES, slug=slug)
    return render(request, "links/live.html", {"summary": LinkSummary(battery)})


@require_POST
@role_required(Role.ENGINEER)
def writing(request: HttpRequest, slug: str) -> HttpResponse:
    battery = get_object_or_404(Battery, slug=slug)
    with refusal_shown(request):
        if request.POST.get("writing") != "on":
            disable_writing(battery, request.user)
            messages.success(request, _("Writing is off."))
        elif not request.POST.get("tested"):
            raise InputError(_("Confirm that the PLC's side has been tested."))
        else:
            enable_writing(battery, request.user, request.POST.get("digest", ""))
            messages.success(request, _("Writing is on."))
    return redirect("links:tags", slug)
