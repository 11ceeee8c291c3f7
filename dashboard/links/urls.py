from django.urls import path

from dashboard.links import views

app_name = "links"
urlpatterns = [
    path("", views.index, name="index"),
    path("<slug:slug>/", views.tags, name="tags"),
    path("<slug:slug>/live/", views.live, name="live"),
    path("<slug:slug>/writing/", views.writing, name="writing"),
]
