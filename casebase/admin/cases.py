"""The lists and pages of blast cases and dome cases."""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any, cast

from django.contrib import admin
from django.core.paginator import Page, Paginator
from django.db.models import F, FloatField, Q, QuerySet
from django.db.models.functions import Cast, NullIf
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from import_export.admin import ExportMixin
from import_export.formats.base_formats import CSV, XLSX
from import_export.forms import ExportForm

from casebase.admin import drawing
from casebase.admin.confirming import PublishingAdmin, confirm
from casebase.admin.files import import_page, resource_of
from casebase.admin.finder import finder_page
from casebase.admin.forms import BLAST, DOME, Layout, StoveField, form_of
from casebase.admin.records import history_page
from casebase.blast.case import ADDED, BLOW_CURVES, PUBLISHED
from casebase.models import BlastCase, Case, DomeCase, Status
from casebase.publishing import Change, Patch, cases_named
from stoveops.access.admin_base import own_stoves
from stoveops.plant.models import Battery, Stove
from stoveops.process.advice import Phrase, say
from stoveops.process.samples import from_ms, to_ms

BLANK = "–"
ABOUT: Any = (
    None,
    {"fields": ["stove", "status", "note", "origin", "start", "source", "uses", "result"]},
)


class StoveFilter(admin.SimpleListFilter):
    title, parameter_name = _("stove"), "stove"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        names = own_stoves(request).order_by("name").values_list("name", flat=True).distinct()
        return [(name, name) for name in names]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(stove__name=self.value()) if self.value() else queryset


class IdsFirstPaginator(Paginator):
    """Sorts and skips through the index alone, and then reads only the page's rows."""

    def page(self, number: int | str) -> Page:
        page, cases = super().page(number), cast(QuerySet[Any], self.object_list)
        ids = cast(QuerySet[Any], page.object_list).values_list("pk", flat=True)
        page.object_list = cases.filter(pk__in=list(ids))
        return page


def _set_status(status: Status, deed: Phrase, label: Any) -> Callable[..., HttpResponse]:
    @admin.action(description=label, permissions=["change"])
    def action(
        model_admin: "CaseAdmin", request: HttpRequest, cases: QuerySet[Any]
    ) -> HttpResponse:
        subject, patches = model_admin.layout.subject, defaultdict(list)
        for pk, battery in cases.exclude(status=status).values_list("pk", "battery"):
            patches[battery].append(Patch(subject, pk, {"status": status.value}))
        changes = []
        for battery in Battery.objects.filter(pk__in=patches):
            own = patches[battery.pk]
            what = cases_named(subject, [patch.row_id for patch in own])
            changes.append(Change(battery, say(deed.template, what=what), own))
        return confirm(model_admin, request, changes)

    action.__name__ = f"make_{status.value}"
    return action


class CaseAdmin(ExportMixin, PublishingAdmin):
    layout: Layout

    actions = [
        _set_status(Status.APPROVED, Phrase("Approved {what}"), _("Approve")),
        _set_status(Status.RETIRED, Phrase("Retired {what}"), _("Retire")),
        _set_status(
            Status.CANDIDATE, Phrase("Sent back for review {what}"), _("Send back for review")
        ),
    ]
    list_filter = ["status", "battery", StoveFilter, "origin"]
    list_per_page, paginator = 50, IdsFirstPaginator
    list_select_related = []
    search_fields = ["note"]
    search_help_text = _("A case's number, a stove, a day such as 2026-03-14, or words in a note.")
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    readonly_fields = ["origin", "start", "source", "uses", "result"]

    export_formats = [CSV, XLSX]
    export_form_class = ExportForm
    import_export_change_list_template = "admin/casebase/case_list.html"
    to_encoding = "utf-8-sig"  # or Excel misreads a note that is not in English

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        # Joins would be made for every row before a sort; these are made for one page.
        return super().get_queryset(request).prefetch_related("battery", "stove")

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)  # a new class for each request
        stoves = own_stoves(request).select_related("battery").order_by("battery", "name")
        form.base_fields["stove"] = StoveField(stoves, label=_("Stove"))
        return form

    def get_export_resource_classes(self, request: HttpRequest) -> list[Any]:
        return [resource_of(self.layout)]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        for word in search_term.split():
            queryset = queryset.filter(
                pk__in=self.model.objects.filter(_matching(word)).values("pk")
            )
        return queryset, False

    def get_urls(self) -> list[Any]:
        def own(name: str, page: Callable[..., HttpResponse]) -> Any:
            view = self.admin_site.admin_view(lambda request: page(self, request, self.layout))
            return path(f"{name}/", view, name=f"casebase_{self.opts.model_name}_{name}")

        return [own("import", import_page), own("finder", finder_page), *super().get_urls()]

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        return history_page(self, request, object_id)

    @admin.display(description=_("start"), ordering="start_ms")
    def start(self, case: Case) -> str:
        if case.start_ms is None:
            return BLANK
        return f"{from_ms(case.start_ms).astimezone(case.battery.site.zone):%Y-%m-%d %H:%M}"

    @admin.display(description=_("source cycle"))
    def source(self, case: Case) -> str:
        if case.cycle_id is None:
            return BLANK
        url = reverse("admin:plant_cycle_change", args=[case.cycle_id])
        return format_html('<a href="{}">{}</a>', url, case.cycle)


def _matching(word: str) -> Q:
    if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", word):
        try:
            return _on_day(date.fromisoformat(word))
        except (ValueError, OverflowError):
            return Q(pk=None)
    stoves = list(Stove.objects.filter(name__iexact=word).values_list("pk", flat=True))
    number = Q(pk=int(word)) if re.fullmatch(r"[0-9]{1,15}", word) else Q()
    return number | Q(stove__in=stoves) | Q(note__icontains=word)


def _on_day(day: date) -> Q:
    """Each battery's day is that of its own zone."""
    found = Q(pk__in=[])
    for battery in Battery.objects.all():
        start = datetime.combine(day, time(), battery.site.zone)
        times = (to_ms(start), to_ms(start + timedelta(days=1)) - 1)
        found |= Q(stove__in=list(battery.stoves.all()), start_ms__range=times)
    return found


def _per_use(total: str) -> Any:
    return Cast(F(total), FloatField()) / NullIf(F("uses"), 0)


@admin.register(BlastCase)
class BlastCaseAdmin(CaseAdmin):
    layout, form = BLAST, form_of(BLAST)
    list_display = ["id", "battery", "stove", "start", "status", "curve", "uses", "result", "note"]
    readonly_fields = [*CaseAdmin.readonly_fields, "chart"]
    fieldsets = [
        ABOUT,
        (_("The blow"), {"fields": ["chart", *BLAST.solution]}),
        (_("The paper's attributes"), {"fields": [each.name for each in PUBLISHED]}),
        (_("Further attributes"), {"fields": [each.name for each in ADDED]}),
    ]

    @admin.display(description=_("blast"))
    def curve(self, case: BlastCase) -> str:
        return drawing.sparkline(case.curves["blast_curve"])

    @admin.display(description=_("curves"))
    def chart(self, case: BlastCase) -> str:
        drawn = {
            str(BLAST.solution[n].label): case.curves[n] for n in BLOW_CURVES if n in case.curves
        }
        return drawing.chart(drawn) if drawn else BLANK

    @admin.display(description=_("mean error when used"), ordering=_per_use("error_sum"))
    def result(self, case: BlastCase) -> str:
        return f"{case.error_sum / case.uses:.1f} °C" if case.uses else BLANK


@admin.register(DomeCase)
class DomeCaseAdmin(CaseAdmin):
    layout, form = DOME, form_of(DOME)
    list_display = ["id", "battery", "stove", "start", "status", "problem", "move", "effect"]
    list_display += ["uses", "result", "note"]
    list_filter = [*CaseAdmin.list_filter, "effect"]
    fieldsets = [
        ABOUT,
        (_("Problem"), {"fields": [each.name for each in DOME.attributes]}),
        (_("Solution"), {"fields": list(DOME.solution)}),
    ]

    @admin.display(description=_("problem"))
    def problem(self, case: DomeCase) -> str:
        parts = {"dome_error": _("dome {:+.0f} °C"), "gas_air_ratio": _("gas/air {:.2f}")}
        return ", ".join(
            text.format(case.values[n]) for n, text in parts.items() if n in case.values
        )

    @admin.display(description=_("move"), ordering="gas_step")
    def move(self, case: DomeCase) -> str:
        return _("gas {gas:+.1f}%, air {air:+.1f}%").format(gas=case.gas_step, air=case.air_step)

    @admin.display(description=_("worked when used"), ordering=_per_use("successes"))
    def result(self, case: DomeCase) -> str:
        return f"{case.successes / case.uses:.0%}" if case.uses else BLANK
