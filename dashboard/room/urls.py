from django.urls import include, path

from dashboard.room import actions, audit, views

app_name = "room"
urlpatterns = [
    path("", views.home, name="home"),
    path("batteries/<slug:slug>/", views.overview, name="overview"),
    path("batteries/<slug:slug>/trend/", views.trend, name="trend"),
    path("batteries/<slug:slug>/stoves/<str:name>/", views.stove, name="stove"),
    path("recommendations/<int:pk>/approve/", actions.approve, name="approve"),
    path("recommendations/<int:pk>/override/", actions.override, name="override"),
    path("recommendations/<int:pk>/reject/", actions.reject, name="reject"),
    path("stoves/<int:pk>/mode/", actions.set_mode, name="set_mode"),
    path("stoves/<int:pk>/auto/", actions.start_auto, name="start_auto"),
    path("stoves/<int:pk>/leave-auto/", actions.leave_auto, name="leave_auto"),
    path("audit/", include(([path("", audit.audit_log, name="index")], "audit"))),
]
