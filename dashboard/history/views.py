"""A battery's history page: its imports, the upload and the exports."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from dashboard.downloads import download
from dashboard.history.forms import ExportForm, UploadForm
from stoveops.access.roles import Role, role_required
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.process.periods import parse_period
from stoveops.speech import retold

IMPORTS_PER_PAGE = 25


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    return _page(request, get_object_or_404(Battery, slug=slug))


def export(request: HttpRequest, slug: str) -> HttpResponseBase:
    battery, form = get_object_or_404(Battery, slug=slug), ExportForm(request.GET)
    if form.is_valid():
        chosen = form.cleaned_data
        try:
            period = parse_period(chosen["start"], chosen["end"], battery.site)
            return download(request, battery, chosen["subject"], chosen["format"], period)
        except InputError as error:
            form.add_error(None, retold(error))
    return _page(request, battery, export_form=form, status=400)


@require_POST
@role_required(Role.ENGINEER)
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    from stoveops.transfer.uploads import accept_upload

    battery, form = get_object_or_404(Battery, slug=slug), UploadForm(request.POST, request.FILES)
    if form.is_valid():
        try:
            run = accept_upload(battery, request.user, **form.cleaned_data)
            return redirect("history:import", slug, run.pk)
        except InputError as error:
            form.add_error(None, retold(error))
    return _page(request, battery, upload_form=form, status=400)


def map_file(request: HttpRequest, slug: str) -> HttpResponse:
    from stoveops.transfer.maps import saved_map

    text = saved_map(get_object_or_404(Battery, slug=slug)).to_toml()
    name = content_disposition_header(True, f"{slug}-map.toml")
    return HttpResponse(
        text, "application/toml; charset=utf-8", headers={"Content-Disposition": name}
    )


def _page(
    request: HttpRequest,
    battery: Battery,
    export_form: ExportForm | None = None,
    upload_form: UploadForm | None = None,
    status: int = 200,
) -> HttpResponse:
    runs = Paginator(battery.imports.defer("preview", "tag_map"), IMPORTS_PER_PAGE)
    context = {
        "battery": battery,
        "runs": runs.get_page(request.GET.get("page")),
        "export_form": export_form or ExportForm(),
        "upload_form": upload_form or UploadForm(),
    }
    return render(request, "history/battery.html", context, status=status)
