"""Start a commissioning, watch it, read its report and act on it."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dashboard.commissioning.forms import ControllersForm, StartForm
from dashboard.forms import refusal_shown
from stoveops.access.roles import Role, role_required
from stoveops.commissioning import documents, runs
from stoveops.commissioning.models import Run
from stoveops.control.modes import choose_controllers
from stoveops.plant.models import Battery

RUNS_LISTED = 30


def battery_page(request: HttpRequest, slug: str) -> HttpResponse:
    battery = get_object_or_404(Battery, slug=slug)
    listed = battery.commissionings.defer("seeds_msgpack", "report_json")
    context = {
        "battery": battery,
        "runs": listed.prefetch_related("versions")[:RUNS_LISTED],
        "cycles": battery.stoves.filter(cycles__finished=True).count(),
        "start_form": StartForm(),
        "controllers_form": ControllersForm(battery),
    }
    return render(request, "commissioning/battery.html", context)


def run_page(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    run = _run(slug, number)
    form = ControllersForm(run.battery) if run.in_service else None
    context = documents.report_context(run) | {"controllers_form": form}
    return render(request, "commissioning/run.html", context)


def progress(request: HttpRequest, slug: str, number: int) -> JsonResponse:
    run = _run(slug, number)
    stage = _(run.stage) if run.stage else run.get_status_display()
    busy = run.unfinished and not run.silent
    return JsonResponse({"busy": busy, "state": stage, "progress": run.share_done})


def download(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    run = _run(slug, number)
    if not run.report:
        raise Http404
    disposition = content_disposition_header(True, documents.file_name(run))
    return HttpResponse(documents.as_html(run), headers={"Content-Disposition": disposition})


@require_POST
@role_required(Role.ENGINEER)
def start(request: HttpRequest, slug: str) -> HttpResponse:
    battery = get_object_or_404(Battery, slug=slug)
    with refusal_shown(request):
        run = runs.start_in_background(battery, request.user, **StartForm(request.POST).read())
        return redirect("commissioning:run", slug, run.pk)
    return redirect("commissioning:battery", slug)


@require_POST
@role_required(Role.ENGINEER)
def cancel(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    runs.cancel(_run(slug, number), request.user)
    return redirect("commissioning:run", slug, number)


@require_POST
@role_required(Role.ENGINEER)
def activate(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    with refusal_shown(request):
        runs.put_in_service(_run(slug, number), request.user)
        messages.success(request, _("The models and seed cases are in service."))
    return redirect("commissioning:run", slug, number)


@require_POST
@role_required(Role.ENGINEER)
def choose(request: HttpRequest, slug: str) -> HttpResponse:
    form = ControllersForm(get_object_or_404(Battery, slug=slug), request.POST)
    with refusal_shown(request), transaction.atomic():
        form.read()
        for stove, main, fallback in form.rows():
            choose_controllers(stove, main.data, fallback.data or "", request.user)
        messages.success(request, _("The controllers are saved."))
    return redirect("commissioning:battery", slug)


def _run(slug: str, number: int) -> Run:
    found = Run.objects.select_related("battery").defer("seeds_msgpack")
    return get_object_or_404(found, battery__slug=slug, pk=number)
