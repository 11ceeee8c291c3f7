from django.urls import path

from dashboard.current_battery import to_current_battery
from dashboard.pacing import forms, trial_views, views

app_name = "pacing"
urlpatterns = [
    path("", to_current_battery("pacing:battery"), name="index"),
    path("<slug:slug>/", views.battery_page, name="battery"),
    path("<slug:slug>/live/", views.live, name="live"),
    path("<slug:slug>/set-point/", views.change, {"kind": forms.SetPointForm}, name="set_point"),
    path("<slug:slug>/allowance/", views.change, {"kind": forms.AllowanceForm}, name="allowance"),
    path("<slug:slug>/service/", views.change, {"kind": forms.ServiceForm}, name="service"),
    path("<slug:slug>/trials/", trial_views.trials_page, name="trials"),
    path("<slug:slug>/trials/start/", trial_views.start, name="trial_start"),
    path("<slug:slug>/trials/<int:pk>/", trial_views.report_page, name="trial"),
    path("<slug:slug>/trials/<int:pk>/stop/", trial_views.stop, name="trial_stop"),
    path("<slug:slug>/trials/<int:pk>/cycles/", trial_views.export, name="trial_export"),
]
