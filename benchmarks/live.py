"""From a POSTed sample to the last socket, beside the textbook way of building it."""

import argparse
import asyncio
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from subprocess import DEVNULL

import httpx
import msgspec
import numpy as np
from websockets.asyncio.client import ClientConnection, connect

from stoveops.process.signals import Sample
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import drive
from tests.support import programs
from tests.support.demo import commission_as_demo
from tests.support.installation import Installation

WARM_UP_SAMPLES = 10
PAUSE_SECONDS = 0.05


@dataclass
class Contender:
    url: str
    token: str
    messages_per_sample: int = 1


def new_site(folder: Path, **environment: str) -> tuple[Installation, str]:
    site = Installation(tempfile.mkdtemp(dir=folder), **environment)
    site.run("init")
    commission_as_demo(site)
    return site, site.run("create_token", "--battery", "demo")


@contextmanager
def product(folder: Path, **environment: str) -> Iterator[Contender]:
    site, token = new_site(folder, **environment)
    with ExitStack() as stack:
        if environment:
            stack.enter_context(site.start("worker", "control", stdout=DEVNULL))
        yield Contender(stack.enter_context(site.serving(stdout=DEVNULL)), token)


@contextmanager
def textbook(folder: Path, **environment: str) -> Iterator[Contender]:
    site, token = new_site(folder, **environment)
    port, app = programs.free_port(), "benchmarks.textbook.app"
    options = {"env": site.env | {"DJANGO_SETTINGS_MODULE": "benchmarks.textbook.settings"}}
    options |= {"stdout": DEVNULL, "stderr": DEVNULL}  # type: ignore[dict-item]
    web = [sys.executable, "-m", "daphne", "-v0", "-p", port, f"{app}:application"]
    worker = [sys.executable, "-m", "celery", "-A", f"{app}:celery", "worker", "--concurrency=2"]
    with programs.running(web, **options), programs.running(worker, **options):
        programs.wait_until(lambda: programs.is_listening(port), "daphne")
        yield Contender(f"http://127.0.0.1:{port}", token, len(DEMO.stoves))


async def arrival(socket: ClientConnection, marker: bytes, messages: int) -> float:
    while messages:
        messages -= marker in await socket.recv(decode=False)
    return time.perf_counter()


async def latencies(
    contender: Contender, samples: Iterator[Sample], clients: int, rounds: int
) -> list[float]:
    """Milliseconds from the start of each POST until every socket has that sample."""
    headers = {"Authorization": f"Bearer {contender.token}"}
    address = contender.url.replace("http", "ws") + "/ws/batteries/demo/"
    sockets = [
        await connect(address, additional_headers=headers, proxy=None, ping_interval=None)
        for _ in range(clients)
    ]
    measured = []
    async with httpx.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
        for _ in range(WARM_UP_SAMPLES + rounds):
            sample = next(samples)
            sample.time = datetime.now(UTC).replace(microsecond=0) + timedelta(
                milliseconds=datetime.now(UTC).microsecond // 1000
            )
            marker = msgspec.json.encode(sample.time)
            waits = asyncio.gather(
                *(arrival(socket, marker, contender.messages_per_sample) for socket in sockets)
            )
            await asyncio.sleep(PAUSE_SECONDS)
            started = time.perf_counter()
            url = f"{contender.url}/api/v1/batteries/demo/samples"
            (await http.post(url, content=msgspec.json.encode(sample))).raise_for_status()
            measured.append((max(await asyncio.wait_for(waits, 60)) - started) * 1000)
    await asyncio.gather(*(socket.close() for socket in sockets))
    return measured[WARM_UP_SAMPLES:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, nargs="+", default=[1, 100, 1000])
    parser.add_argument("--rounds", type=int, default=30)
    arguments = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    print("Reading to last socket: median ms (times faster than the textbook)")
    print(f"{'clients':32}" + "".join(f"{count:>16,}" for count in arguments.clients))
    baseline: list[float] = []
    with tempfile.TemporaryDirectory() as folder, programs.postgres_server(durable=True) as port:
        for name, start, distributed in [
            ("Textbook, PostgreSQL and Redis", textbook, True),
            ("StoveOps, PostgreSQL and Redis", product, True),
            ("StoveOps, embedded", product, False),
        ]:
            with programs.redis_server() as redis_url:
                services = {"DATABASE_URL": programs.new_database(port), "REDIS_URL": redis_url}
                with start(Path(folder), **(services if distributed else {})) as contender:
                    samples = drive(SimulatedBattery(DEMO, seed=1), hours=24)
                    medians = [
                        np.median(asyncio.run(latencies(contender, samples, n, arguments.rounds)))
                        for n in arguments.clients
                    ]
            baseline = baseline or medians
            cells = (
                f"{it:.1f} ({base / it:.1f}x)" for it, base in zip(medians, baseline, strict=True)
            )
            print(f"{name:32}" + "".join(f"{cell:>16}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
