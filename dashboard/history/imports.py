"""One import's page: preview and map, progress, report and undo.

The modules that load Polars are imported on first use, which keeps the server's start quick.
"""

from typing import Any

import msgspec
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from stoveops.access.roles import Role, role_required, roles_of
from stoveops.transfer.models import ImportRun
from stoveops.transfer.tasks import start_import, start_undo


def show(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    return _page(request, _run(slug, number))


def progress(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    run = _run(slug, number)
    return JsonResponse({"busy": run.busy, "state": run.state, "progress": run.progress})


@require_POST
@role_required(Role.ENGINEER)
def start(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    """Save the map, then check or import the file if that is the button that was pressed."""
    from dashboard.history.mapping import MappingForm
    from stoveops.transfer.maps import save_map

    run, action = _run(slug, number), request.POST.get("action")
    if not run.can_start:
        messages.error(request, _("This import is under way, or its file is no longer here."))
        return redirect("history:import", slug, number)
    form = MappingForm(run, request.POST)
    if not form.is_valid():
        return _page(request, run, form, status=400)
    with transaction.atomic():
        run.set_choices(form.tag_map(), form.options())
        run.dry_run, run.user = action != "import", str(request.user)
        run.save(update_fields=["tag_map", "options", "dry_run", "user"])
        if action == "save" or (action == "import" and request.POST.get("keep_map")):
            save_map(run.battery, form.tag_map(), request.user)
            messages.success(request, _("The map is saved for this battery's next imports."))
        if action in ("check", "import"):
            start_import(run)
    return redirect("history:import", slug, number)


@require_POST
@role_required(Role.ENGINEER)
def undo(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    start_undo(_run(slug, number), request.user)
    return redirect("history:import", slug, number)


@require_POST
@role_required(Role.ENGINEER)
def discard(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    from stoveops.transfer.uploads import discard_upload

    if (run := _run(slug, number)).can_start:
        discard_upload(run, request.user)
    return redirect("history:battery", slug)


def _run(slug: str, number: int) -> ImportRun:
    runs = ImportRun.objects.select_related("battery")
    return get_object_or_404(runs, battery__slug=slug, pk=number)


def _page(
    request: HttpRequest, run: ImportRun, form: Any = None, status: int = 200
) -> HttpResponse:
    from dashboard.history.mapping import MappingForm
    from stoveops.transfer.report import LAYOUTS, ImportReport, describe

    context: dict[str, Any] = {"battery": run.battery, "run": run}
    if run.report and not run.busy and not run.error:
        context["facts"] = describe(msgspec.convert(run.report, ImportReport), run.battery.site)
    if Role.ENGINEER in roles_of(request.user, run.battery):
        context["can_undo"] = run.claims.exists()
        context["can_stop"] = run.busy and run.status != ImportRun.Status.UNDOING
        if run.can_start:
            context["form"] = form = form or MappingForm(run)
            context["layout"] = LAYOUTS[form.preview.layout]
    return render(request, "history/import.html", context, status=status)
