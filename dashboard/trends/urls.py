from django.urls import path

from dashboard.trends import views

app_name = "trends"
urlpatterns = [
    path("", views.index, name="index"),
    path("<slug:slug>/", views.page, name="battery"),
    path("<slug:slug>/data/", views.data, name="data"),
]
