from django.urls import path

from stoveops.demo.views import faults

app_name = "demo"
urlpatterns = [path("faults/", faults, name="faults")]
