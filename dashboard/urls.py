from django.contrib.auth import views as auth
from django.urls import include, path

from dashboard.api.root import api_urls
from dashboard.health import healthz

urlpatterns = [
    path("", include("dashboard.room.urls")),
    path("alarms/", include("dashboard.alarms.urls")),
    path("history/", include("dashboard.history.urls")),
    path("forecasts/", include("dashboard.forecasts.urls")),
    path("links/", include("dashboard.links.urls")),
    path("commissioning/", include("dashboard.commissioning.urls")),
    path("accounts/login/", auth.LoginView.as_view(), name="login"),
    path("accounts/logout/", auth.LogoutView.as_view(), name="logout"),
    path("api/v1/", api_urls()),
    path("healthz", healthz, name="healthz"),
]
