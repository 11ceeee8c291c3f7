from django.urls import path
from django.utils.translation import gettext_lazy as _

from dashboard.current_battery import on_current_battery
from dashboard.supervision import comparison, queue

_on_current_battery = on_current_battery(
    comparison.comparison,
    _("Comparison"),
    _("This page shows how often the controllers agree, and what the dome did when they did not."),
)

app_name = "supervision"
urlpatterns = [
    path("queue/", queue.queue, name="queue"),
    path("comparison/", _on_current_battery, name="comparison"),
    path("batteries/<slug:slug>/comparison/", comparison.comparison, name="comparison"),
]
