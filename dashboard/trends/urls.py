from django.urls import path

from dashboard.current_battery import to_current_battery
from dashboard.trends import views

app_name = "trends"
urlpatterns = [
    path("", to_current_battery("trends:battery"), name="index"),
    path("<slug:slug>/", views.page, name="battery"),
    path("<slug:slug>/data/", views.data, name="data"),
]
