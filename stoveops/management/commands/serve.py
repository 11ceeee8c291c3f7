from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from stoveops.server import listen, run_server, url_of


class Command(BaseCommand):
    help = "Serve the dashboard. Without REDIS_URL, also collect readings and run the tasks."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        listener = listen(host, port)
        run_server(listener, lambda: print(f"StoveOps is at {url_of(listener)}", flush=True))
