"""Start each contender on loopback. Its batteries are b0, b1 and so on."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from subprocess import DEVNULL

from stoveops.simulator.designs import DEMO
from tests.support import programs
from tests.support.installation import Installation

TEXTBOOK = "benchmarks.rivals.textbook"
RELAY = [
    {"id": "in", "type": "http in", "url": "/api/v1/batteries/b0/samples", "method": "post"}
    | {"z": "tab", "wires": [["out", "answer"]]},
    {"id": "out", "type": "websocket out", "server": "sockets", "z": "tab", "wires": []},
    {"id": "answer", "type": "http response", "z": "tab", "wires": []},
    {"id": "sockets", "type": "websocket-listener", "path": "/ws/batteries/b0/"},
    {"id": "tab", "type": "tab"},
]
RELAY_SETTINGS = {
    "uiHost": "127.0.0.1",
    "httpAdminRoot": False,
    "credentialSecret": False,
    "telemetry": {"enabled": False, "updateNotification": False},
    "externalModules": {"autoInstall": False},
}


@dataclass
class Server:
    port: int
    tokens: list[str]
    site: Installation | None = None
    processes: dict[str, subprocess.Popen] = field(default_factory=dict)
    messages_per_sample: int = 1


@contextmanager
def services(postgres_port: int) -> Iterator[dict[str, str]]:
    with programs.redis_server() as redis_url:
        yield {"DATABASE_URL": programs.new_database(postgres_port), "REDIS_URL": redis_url}


@contextmanager
def product(batteries: int = 1, **environment: str) -> Iterator[Server]:
    """Embedded, unless `environment` names services."""
    with _stocked(batteries, environment) as server, ExitStack() as stack:
        commands = {"web": ("serve", "--port", server.port)}
        if environment:
            commands |= {queue: ("worker", queue) for queue in ("control", "batch")}
        for name, command in commands.items():
            server.processes[name] = stack.enter_context(
                server.site.start(*command, stdout=DEVNULL)
            )
        programs.wait_until(lambda: programs.is_listening(server.port), "the web server")
        yield server


@contextmanager
def textbook(batteries: int = 1, **environment: str) -> Iterator[Server]:
    with _stocked(batteries, environment) as server, ExitStack() as stack:
        server.messages_per_sample = len(DEMO.stoves)
        env = server.site.env | {"DJANGO_SETTINGS_MODULE": f"{TEXTBOOK}.settings"}
        for name, command in {
            "web": ["daphne", "-v0", "-p", server.port, f"{TEXTBOOK}.app:application"],
            "control": ["celery", "-A", f"{TEXTBOOK}.app:celery", "worker", "--concurrency=2"],
        }.items():
            server.processes[name] = stack.enter_context(
                programs.running(
                    [sys.executable, "-m", *command], env=env, stdout=DEVNULL, stderr=DEVNULL
                )
            )
        programs.wait_until(lambda: programs.is_listening(server.port), "daphne")
        yield server


@contextmanager
def node_red(program: str) -> Iterator[Server]:
    """A bare relay from the POST to the sockets, with no login, storage or inference."""
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), programs.free_port()
        (folder / "flows.json").write_text(json.dumps(RELAY))
        (folder / "settings.js").write_text(f"module.exports = {json.dumps(RELAY_SETTINGS)}")
        command = [program, "--no-telemetry", "--userDir", folder, "--port", port, "flows.json"]
        with programs.running(command, stdout=subprocess.PIPE, text=True) as process:
            if not any("Started flows" in line for line in process.stdout):
                raise RuntimeError("Node-RED stopped before it had started its flow.")
            yield Server(port, [""])


@contextmanager
def _stocked(batteries: int, environment: dict[str, str]) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as home:
        site = Installation(home, **environment)
        site.run("init")

        def stock(first: int, end: int) -> list[str]:
            command = [sys.executable, "-m", "benchmarks.rivals.stock", str(first), str(end)]
            return subprocess.check_output(command, env=site.env, text=True).split()

        with ThreadPoolExecutor() as threads:
            half = batteries // 2
            tokens = [*chain(*threads.map(stock, (0, half), (half, batteries)))]
        yield Server(programs.free_port(), tokens, site)
