from django.contrib.auth.decorators import login_not_required
from django.templatetags.static import static
from django.urls import include, path
from django.views.generic import RedirectView
from django.views.i18n import set_language

from dashboard.room import actions, plant, views

of_battery = [
    path("", views.overview, name="overview"),
    path("trend/", views.trend, name="trend"),
    path("stoves/<str:name>/", views.stove, name="stove"),
    path("recommendations/<int:pk>/approve/", actions.approve, name="approve"),
    path("recommendations/<int:pk>/override/", actions.override, name="override"),
    path("recommendations/<int:pk>/reject/", actions.reject, name="reject"),
    path("stoves/<int:pk>/mode/", actions.set_mode, name="set_mode"),
    path("stoves/<int:pk>/auto/", actions.start_auto, name="start_auto"),
    path("stoves/<int:pk>/leave-auto/", actions.leave_auto, name="leave_auto"),
]

app_name = "room"
urlpatterns = [
    path("", views.home, name="home"),
    path("plant/", plant.plant, name="plant"),
    path("plant/live/", plant.plant_live, name="plant_live"),
    path("batteries/<slug:slug>/", include(of_battery)),
    path("language/", login_not_required(set_language), name="language"),
    path("favicon.ico", login_not_required(RedirectView.as_view(url=static("images/mark.svg")))),
]
