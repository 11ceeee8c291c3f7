"""Run the web server and, when embedded, the collector beside it."""

import asyncio
import gc
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from stoveops.collector.service import run_collector
from stoveops.control.watchdog import watching
from stoveops.process.errors import InputError
from stoveops.upkeep.presence import present

MAX_SOCKET_MESSAGE_BYTES = 4096  # the socket only pushes, so clients have nothing to say


def listen(host: str, port: int) -> socket.socket:
    """Bind first, so that a port in use is reported before any slow start-up work."""
    if not 0 <= port <= 65535:
        raise InputError(f"A port is a number up to 65535, not {port}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=2048)


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run_server(listener: socket.socket, on_ready: Callable[[], object]) -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise InputError("The database is not up to date. Run `stoveops init`.")
    config = uvicorn.Config(
        "stoveops.asgi:application",
        lifespan="off",
        log_config=None,
        access_log=False,
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        ws_per_message_deflate=False,  # compressing for each client costs more than it saves
        ws_max_size=MAX_SOCKET_MESSAGE_BYTES,
        timeout_graceful_shutdown=3,
    )
    config.load()
    gc.freeze()  # or each full collection would walk all that is loaded, and hold up every socket
    with watching(), present("web"):
        on_ready()
        (EmbeddedServer if settings.EMBEDDED else uvicorn.Server)(config).run([listener])


class EmbeddedServer(uvicorn.Server):
    """Collects too. If the collector fails, so does the server: a restart brings both back."""

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.collecting = asyncio.create_task(run_collector())

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self.collecting.done()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.collecting.cancel()
        await super().shutdown(sockets)
        with suppress(asyncio.CancelledError):
            await self.collecting
