from django.urls import URLPattern

app_name = "pacing"
urlpatterns: list[URLPattern] = []
