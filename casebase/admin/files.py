"""Cases to and from CSV and xlsx files."""

from pathlib import Path
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import get_random_string
from django.utils.translation import gettext_lazy
from django.utils.translation import gettext_lazy as _
from import_export import fields, resources

from casebase.admin.confirming import PublishingAdmin, confirm
from casebase.admin.forms import Layout, curve_text
from casebase.admin.importing import EXPORTED_ONLY, FORMULA, KEYS, read_cases
from stoveops.access.admin_base import own_batteries
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.process.samples import from_ms
from stoveops.speech import retold

MAX_FILE_BYTES = 200 * 2**20  # an export of 100,000 cases is about 150 MB
SHOWN = 50  # rows named on a page
WAITING = "case_file"  # in the session: the upload that awaits its confirmation


def resource_of(layout: Layout) -> type[resources.Resource]:
    names = [*KEYS, *EXPORTED_ONLY, *layout.fields()]

    class CaseResource(resources.ModelResource):
        class Meta:
            model = layout.model

        def __init__(self, **options: Any) -> None:
            super().__init__(**options)
            self.fields = {name: fields.Field(name, name) for name in names}

        def export_resource(self, instance: Any, *args: Any, **options: Any) -> list[Any]:
            case, battery = instance, instance.battery
            start = case.start_ms and from_ms(case.start_ms).astimezone(battery.site.zone)
            row = {name: getattr(case, name) for name in ("id", *EXPORTED_ONLY)}
            row |= {"battery": battery.slug, "stove": case.stove.name, **layout.flatten(case)}
            row["start"] = start and start.isoformat()
            return [_cell(row[name]) for name in names]

    return CaseResource


def _cell(value: Any) -> Any:
    if value is None:
        return ""
    if isinstance(value, str) and FORMULA.match(value):
        return "'" + value
    return curve_text(value) if isinstance(value, list) else value


class UploadForm(forms.Form):
    battery = forms.ModelChoiceField(
        Battery.objects.none(), empty_label=None, label=gettext_lazy("Battery")
    )
    file = forms.FileField(label=_("CSV or xlsx file"), required=False)
    waiting = forms.CharField(widget=forms.HiddenInput, required=False)


def import_page(admin: PublishingAdmin, request: HttpRequest, layout: Layout) -> HttpResponse:
    if not (admin.has_add_permission(request) and admin.has_change_permission(request)):
        raise PermissionDenied
    form = UploadForm(request.POST or None, request.FILES or None)
    form.fields["battery"].queryset = own_batteries(request)  # type: ignore[attr-defined]
    problems: list[str] = []
    if form.is_valid():
        try:
            key, name = _hold(request, form)
            with default_storage.open(_path(key)) as file:
                imported = read_cases(file.read(), name, form.cleaned_data["battery"], layout)
            problems = imported.problems
        except InputError as error:
            problems = [retold(error)]
        if not problems:
            shown = {"imported": imported, "edited": imported.edited[:SHOWN]}
            answer = confirm(admin, request, [imported.change], carry={"waiting": key}, **shown)
            if isinstance(answer, HttpResponseRedirect):  # it was published
                default_storage.delete(_path(request.session.pop(WAITING)[0]))
            return answer
    context = {"form": form, "problems": problems[:SHOWN], "more": len(problems[SHOWN:])}
    return admin.page(request, "import", _("Import %s") % admin.opts.verbose_name_plural, **context)


def _hold(request: HttpRequest, form: UploadForm) -> tuple[str, str]:
    """The key and the name of the file in hand. A session keeps only its latest upload."""
    key, name = request.session.get(WAITING, ("", ""))
    if upload := form.cleaned_data["file"]:
        if upload.size > MAX_FILE_BYTES:
            raise InputError(_("A file holds at most %d MB.") % (MAX_FILE_BYTES // 2**20))
        if key:
            default_storage.delete(_path(key))
        key, name = request.session[WAITING] = get_random_string(24), Path(upload.name).name
        default_storage.save(_path(key), upload)
    elif not key or form.cleaned_data["waiting"] != key:
        raise InputError(_("Choose a file."))
    return key, name


def _path(key: str) -> str:
    return f"cases/{key}"
