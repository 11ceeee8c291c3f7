from channels.routing import URLRouter
from channels.sessions import CookieMiddleware
from django.urls import path, re_path

from dashboard.live.consumer import BatteryConsumer, RefusingConsumer
from dashboard.room.consumer import ScreenConsumer
from dashboard.wall.consumer import WallConsumer

websocket = CookieMiddleware(
    URLRouter(
        [
            path("ws/batteries/<slug:slug>/", BatteryConsumer.as_asgi()),
            path("ws/batteries/<slug:slug>/screen/", ScreenConsumer.as_asgi()),
            path("ws/wall/<slug:slug>/", WallConsumer.as_asgi()),
            re_path("", RefusingConsumer.as_asgi()),
        ]
    )
)
