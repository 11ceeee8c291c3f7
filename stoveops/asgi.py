import os

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "stoveops.settings")
http = get_asgi_application()

from dashboard.live.routing import websocket  # noqa: E402  (needs the apps loaded)

application = ProtocolTypeRouter({"http": http, "websocket": websocket})
