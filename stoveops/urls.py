from django.contrib import admin
from django.urls import include, path

admin.autodiscover()

urlpatterns = [
    path("admin/", admin.site.urls),
    path("demo/", include("stoveops.demo.urls")),
    path("", include("dashboard.urls")),
]
handler403 = "dashboard.handlers.forbidden"
handler404 = "dashboard.handlers.not_found"
handler500 = "dashboard.handlers.server_error"
