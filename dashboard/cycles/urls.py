from django.urls import path

from dashboard.cycles import views

app_name = "cycles"
urlpatterns = [
    path("<slug:slug>/", views.cycles, name="battery"),
    path("<slug:slug>/<int:pk>/", views.replay, name="replay"),
]
