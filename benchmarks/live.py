"""From a POSTed sample to the last socket, beside the textbook design and Node-RED's bare relay.

Node-RED is left out unless `node-red` is on PATH (`npm install --global node-red@4`).
"""

import argparse
import asyncio
import gc
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import cycle
from subprocess import DEVNULL

import numpy as np
import uvloop

from benchmarks.history import write_export
from benchmarks.rivals import servers
from benchmarks.rivals.clients import Feeder, arrival, listen, now, recording, stall
from benchmarks.rivals.servers import Server
from stoveops.process.signals import Sample
from tests.support import programs

WARM_UP_SAMPLES = 15
PAUSE_SECONDS = 0.05
IMPORTED_DAYS = 30
TAIL_ROUNDS = 200


async def latencies(
    server: Server, samples: Iterator[Sample], clients: int, more: Callable[[int], bool]
) -> list[float]:
    """Milliseconds from the start of each POST until every socket has that sample."""
    listeners = [await listen(server) for _ in range(clients)]
    measured: list[float] = []
    with closing(Feeder(server)) as feeder:
        while more(len(measured) - WARM_UP_SAMPLES):
            at = now()
            waits = asyncio.gather(*(arrival(server, listener, at) for listener in listeners))
            gc.collect(0)
            await asyncio.sleep(PAUSE_SECONDS)
            started = time.perf_counter()
            await feeder.post(next(samples), at)
            measured.append((max(await asyncio.wait_for(waits, 60)) - started) * 1000)
    await asyncio.gather(*(listener.close() for listener in listeners))
    return measured[WARM_UP_SAMPLES:]


def tail(server: Server, samples: Iterator[Sample], clients: int) -> str:
    """The 99th percentile when quiet, and with a stalled client while an import runs."""
    quiet = uvloop.run(latencies(server, samples, clients, lambda done: done < TAIL_ROUNDS))
    write_export(export := server.site.home / "export.csv", IMPORTED_DAYS)
    command = ("import_history", export, "--battery", "b0")
    with stall(server), server.site.start(*command, stdout=DEVNULL, stderr=DEVNULL) as importer:
        busy = uvloop.run(
            latencies(server, samples, clients - 1, lambda _: importer.poll() is None)
        )
    if importer.returncode:
        raise RuntimeError("The import failed.")
    before, during = np.percentile(quiet, 99), np.percentile(busy, 99)
    return f"{before:.0f} quiet, {during:.0f} busy ({during / before:.1f}x, {len(busy)} samples)"


def contenders(postgres_port: int) -> Iterator[tuple[str, Server]]:
    with servers.services(postgres_port) as services, servers.textbook(**services) as server:
        yield "Textbook, PostgreSQL and Redis", server
    if program := shutil.which("node-red"):
        with servers.node_red(program) as server:
            yield "Node-RED, a bare relay", server
    else:
        print("Node-RED is skipped: there is no node-red on PATH.")
    with servers.services(postgres_port) as services, servers.product(**services) as server:
        yield "StoveOps, PostgreSQL and Redis", server
    with servers.product() as server:
        yield "StoveOps, embedded", server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, nargs="+", default=[1, 100, 1000])
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--no-import", action="store_true", help="leave out the 99th percentiles")
    arguments = parser.parse_args()
    recorded = recording(hours=1)
    gc.disable()  # the clients' own pauses are not the servers'

    def more(done: int) -> bool:
        return done < arguments.rounds

    print("Reading to last socket: median ms (times faster than the textbook)")
    print(f"{'clients':32}" + "".join(f"{count:>16,}" for count in arguments.clients))
    baseline, tails = [], {}
    with programs.postgres_server(durable=True) as port:
        for name, server in contenders(port):
            samples = cycle(recorded)
            medians = [
                np.median(uvloop.run(latencies(server, samples, clients, more)))
                for clients in arguments.clients
            ]
            baseline = baseline or medians
            pairs = zip(medians, baseline, strict=True)
            cells = (f"{it:.1f} ({base / it:.1f}x)" for it, base in pairs)
            print(f"{name:32}" + "".join(f"{cell:>16}" for cell in cells), flush=True)
            if name.startswith("StoveOps") and not arguments.no_import:
                tails[name] = tail(server, samples, arguments.clients[-1])
    for name, figures in tails.items():
        print(f"99th percentile, ms. {name}: {figures}")


if __name__ == "__main__":
    main()
