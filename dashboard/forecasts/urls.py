from django.urls import path

from dashboard.forecasts import views

app_name = "forecasts"
urlpatterns = [
    path("", views.index, name="index"),
    path("<int:pk>/", views.detail, name="detail"),
    path("<slug:slug>/accuracy/", views.accuracy, name="accuracy"),
]
