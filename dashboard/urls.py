from django.urls import include, path

from dashboard.api.root import api_urls

urlpatterns = [
    path("api/v1/", api_urls()),
    path("", include("dashboard.room.urls")),
    path("", include("dashboard.supervision.urls")),
    path("", include("dashboard.shifts.urls")),
    path("", include("dashboard.health.urls")),
    path("accounts/", include("dashboard.accounts.urls")),
    path("alarms/", include("dashboard.alarms.urls")),
    path("audit/", include("dashboard.audit.urls")),
    path("commissioning/", include("dashboard.commissioning.urls")),
    path("cycles/", include("dashboard.cycles.urls")),
    path("forecasts/", include("dashboard.forecasts.urls")),
    path("history/", include("dashboard.history.urls")),
    path("links/", include("dashboard.links.urls")),
    path("pacing/", include("dashboard.pacing.urls")),
    path("trends/", include("dashboard.trends.urls")),
    path("wall/", include("dashboard.wall.urls")),
]
