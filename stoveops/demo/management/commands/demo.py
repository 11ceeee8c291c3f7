import os
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, call_command
from django.utils.crypto import get_random_string

from stoveops.access.roles import Role
from stoveops.demo.staging import run_up_to_now, stage
from stoveops.server import listen, run_server, url_of


class Command(BaseCommand):
    help = "Serve a simulated battery with history, users and trained models, apart from any site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--speed", type=float, default=1, help="times real time")

    def handle(self, *args: Any, port: int, speed: float, **options: Any) -> None:
        listener = listen("127.0.0.1", port)
        password = os.environ.get("STOVEOPS_DEMO_PASSWORD") or get_random_string(12)
        call_command("init", verbosity=0)
        run_up_to_now(stage(speed, password))
        logins = "".join(f"\n  {role:<11} {password}" for role in Role)
        greeting = f"The StoveOps demo (SIMULATION) is at {url_of(listener)}\nLog in as:{logins}"
        run_server(listener, lambda: print(greeting, flush=True))
