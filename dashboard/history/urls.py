from django.urls import path

from dashboard.current_battery import to_current_battery
from dashboard.history import imports, views

app_name = "history"
urlpatterns = [
    path("", to_current_battery("history:battery"), name="index"),
    path("<slug:slug>/", views.overview, name="battery"),
    path("<slug:slug>/export/", views.export, name="export"),
    path("<slug:slug>/upload/", views.upload, name="upload"),
    path("<slug:slug>/map.toml", views.map_file, name="map"),
    path("<slug:slug>/imports/<int:number>/", imports.show, name="import"),
    path("<slug:slug>/imports/<int:number>/progress/", imports.progress, name="progress"),
    path("<slug:slug>/imports/<int:number>/start/", imports.start, name="start"),
    path("<slug:slug>/imports/<int:number>/undo/", imports.undo, name="undo"),
    path("<slug:slug>/imports/<int:number>/discard/", imports.discard, name="discard"),
]
