from django.urls import include, path
from django.utils.translation import gettext_lazy as _

from dashboard.current_battery import on_current_battery
from dashboard.shifts import handover, reports, signing

_HANDOVER = _(
    "The shift log holds each shift's notes, and a summary of its modes, overrides, shelved alarms "
    "and bad instruments."
)
_REPORTS = _(
    "Each shift and day has a report of gas per unit of blast heat, blast temperature, time in "
    "auto, overrides, limit breaches and forecast error."
)

app_name = "shifts"
_of_battery = [
    path("handover/", handover.handover, name="handover"),
    path("handover/search/", handover.search, name="handover_search"),
    path("handover/sign/", signing.sign, name="handover_sign"),
    path("handover/<int:pk>/", signing.entry, name="handover_entry"),
    path("handover/<int:pk>/close/", signing.close, name="handover_close"),
    path("handover/<int:pk>/take/", signing.take, name="handover_take"),
    path("reports/", reports.report, name="reports"),
    path("reports/export/", reports.export, name="report_export"),
]
urlpatterns = [
    path(
        "handover/",
        on_current_battery(handover.handover, _("Handover"), _HANDOVER),
        name="handover",
    ),
    path("reports/", on_current_battery(reports.report, _("Reports"), _REPORTS), name="reports"),
    path("batteries/<slug:slug>/", include(_of_battery)),
]
