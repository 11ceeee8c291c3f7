from django.urls import path

from dashboard.commissioning import views
from dashboard.current_battery import to_current_battery

app_name = "commissioning"
urlpatterns = [
    path("", to_current_battery("commissioning:battery"), name="index"),
    path("<slug:slug>/", views.battery_page, name="battery"),
    path("<slug:slug>/start/", views.start, name="start"),
    path("<slug:slug>/controllers/", views.choose, name="choose"),
    path("<slug:slug>/<int:number>/", views.run_page, name="run"),
    path("<slug:slug>/<int:number>/progress/", views.progress, name="progress"),
    path("<slug:slug>/<int:number>/download/", views.download, name="download"),
    path("<slug:slug>/<int:number>/activate/", views.activate, name="activate"),
    path("<slug:slug>/<int:number>/cancel/", views.cancel, name="cancel"),
]
