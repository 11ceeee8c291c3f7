from channels.routing import URLRouter
from channels.sessions import CookieMiddleware
from django.urls import path, re_path

from dashboard.live.consumer import BatteryConsumer, RefusingConsumer

websocket = CookieMiddleware(
    URLRouter(
        [
            path("ws/batteries/<slug:slug>/", BatteryConsumer.as_asgi()),
            re_path("", RefusingConsumer.as_asgi()),
        ]
    )
)
