from django.urls import path

from dashboard.current_battery import to_current_battery
from dashboard.forecasts import views

app_name = "forecasts"
urlpatterns = [
    path("", to_current_battery("forecasts:accuracy"), name="index"),
    path("<int:pk>/", views.detail, name="detail"),
    path("<slug:slug>/accuracy/", views.accuracy, name="accuracy"),
]
