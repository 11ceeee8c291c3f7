from django.urls import path

from dashboard.health import views

app_name = "health"
urlpatterns = [
    path("health/", views.index, name="index"),
    path("health/live/", views.live, name="live"),
    path("healthz", views.healthz, name="healthz"),
    path("metrics", views.metrics, name="metrics"),
]
