import os

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "stoveops.settings")
http = get_asgi_application()

# These need the apps loaded.
from dashboard.api.express import ExpressHandler  # noqa: E402
from dashboard.live.routing import websocket  # noqa: E402
from stoveops.access.body_limit import BodyLimit  # noqa: E402

application = ProtocolTypeRouter({"http": BodyLimit(ExpressHandler(http)), "websocket": websocket})
