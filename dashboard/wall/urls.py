from django.urls import path

from dashboard.wall import displays, views

app_name = "wall"
urlpatterns = [
    path("", views.wall, name="wall"),
    path("pair/", views.pair, name="pair"),
    path("trend/", views.trend, name="trend"),
    path("alarms/", views.alarms, name="alarms"),
    path("<slug:slug>/displays/", displays.displays, name="displays"),
    path("<slug:slug>/displays/<int:pk>/revoke/", displays.revoke, name="revoke"),
]
