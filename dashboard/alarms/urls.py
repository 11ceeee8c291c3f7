from django.urls import path

from dashboard.alarms import actions, records, tuning, views

app_name = "alarms"
urlpatterns = [
    path("", views.index, name="index"),
    path("live/", views.live, name="live"),
    path("acknowledge/", actions.acknowledge, name="acknowledge"),
    path("<int:pk>/", views.alarm_page, name="alarm"),
    path("<int:pk>/shelve/", actions.shelve, name="shelve"),
    path("<int:pk>/unshelve/", actions.unshelve, name="unshelve"),
    path("<int:pk>/restore/", actions.restore, name="restore"),
    path("<slug:slug>/history/", records.history, name="history"),
    path("<slug:slug>/report/", records.report, name="report"),
    path("<slug:slug>/catalogue/", records.catalogue, name="catalogue"),
    path("<slug:slug>/catalogue/<slug:kind>/", tuning.tune, name="tune"),
    path("<slug:slug>/remove/", actions.remove, name="remove"),
]
