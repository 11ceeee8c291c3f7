from django import forms
from django.utils.translation import gettext_lazy as _

from stoveops.transfer.export_choices import Format, Subject

_TIME_INPUT = forms.TextInput({"type": "datetime-local"})


class ExportForm(forms.Form):
    subject = forms.TypedChoiceField(
        label=_("What"),
        coerce=Subject,
        choices=[
            (Subject.READINGS, _("Readings")),
            (Subject.CYCLES, _("Cycles")),
            (Subject.DECISIONS, _("Decisions")),
            (Subject.ALARMS, _("Alarms")),
        ],
    )
    format = forms.TypedChoiceField(
        label=_("Format"),
        coerce=Format,
        choices=[
            (Format.CSV, "CSV"),
            (Format.XLSX, "Excel (xlsx)"),
            (Format.PARQUET, _("Parquet (readings only)")),
        ],
    )
    start = forms.CharField(label=_("From"), required=False, widget=_TIME_INPUT)
    end = forms.CharField(label=_("Up to"), required=False, widget=_TIME_INPUT)


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("Export from the historian"),
        help_text=_("CSV, TSV or xlsx, plain or gzipped. You see a preview before it is stored."),
        max_length=255,
    )
    map_file = forms.FileField(
        label=_("Map file (optional)"),
        help_text=_("Without one, the saved map is used and other tags are suggested by name."),
        required=False,
    )
    encoding = forms.CharField(
        label=_("Encoding (optional)"),
        help_text=_("Only if names come out garbled, such as big5 or cp1251."),
        required=False,
        max_length=20,
    )
