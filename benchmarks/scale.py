"""How many stoves one machine holds at a 3 s tick, beside the textbook design.

Each battery POSTs on time whatever the server does, and has one socket. A load is held if 99% of
its samples reach their socket within the tick and, for StoveOps, every reading has been stored.
"""

import argparse
import asyncio
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psycopg
import uvloop

from benchmarks.rivals import servers
from benchmarks.rivals.clients import Feeder, arrival, listen, now, recording
from benchmarks.rivals.servers import Server
from stoveops.process.signals import Sample
from stoveops.simulator.designs import DEMO
from tests.support import programs

TICK_SECONDS = 3
STOVES = len(DEMO.stoves)
GIVE_UP_SECONDS = 20


class Load:
    """Batteries at different points of their cycles, which go on from one step to the next."""

    def __init__(self, server: Server, recorded: list[Sample]) -> None:
        self.server, self.recorded = server, recorded
        self.listeners: list = []
        self.places: list[int] = []
        self.posted = 0

    async def grow(self, batteries: int) -> None:
        """A battery's first sample loads its models, and is not timed."""
        for number in range(len(self.listeners), batteries):
            self.listeners.append(await listen(self.server, number))
            self.places.append(number * 997 % (len(self.recorded) * 3 // 4))
            await self._feed(number, time.perf_counter(), rounds=1)

    async def hold(self, rounds: int) -> np.ndarray:
        """Seconds from when each sample was due until its socket had it."""
        start, count = time.perf_counter(), len(self.listeners)
        feeds = (self._feed(n, start + TICK_SECONDS * n / count, rounds) for n in range(count))
        return np.concatenate(await asyncio.gather(*feeds))

    async def _feed(self, number: int, start: float, rounds: int) -> np.ndarray:
        sent: asyncio.Queue = asyncio.Queue()
        due = start + TICK_SECONDS * np.arange(rounds)
        arrived = np.full(rounds, np.inf)

        async def watch() -> None:
            for index in range(rounds):
                arrived[index] = await arrival(self.server, listener, await sent.get())

        listener, watching = self.listeners[number], asyncio.create_task(watch())
        with closing(Feeder(self.server, number)) as feeder:
            for moment in due:
                await asyncio.sleep(max(0, moment - time.perf_counter()))
                self.places[number] += 1
                sent.put_nowait(at := now())
                await feeder.post(self.recorded[self.places[number]], at)
                self.posted += STOVES
        await asyncio.wait([watching], timeout=GIVE_UP_SECONDS)
        watching.cancel()
        return arrived - due


def usage(pid: int) -> tuple[float, float]:
    """CPU seconds so far, and the peak of memory in MB."""
    ticks = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    peak_kb = Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]
    return sum(map(int, ticks)) / 100, int(peak_kb) / 1024


async def capacity(load: Load, steps: list[int], seconds: int) -> int:
    most = 0
    for stoves in steps:
        await load.grow(-(-stoves // STOVES))
        await load.hold(seconds // TICK_SECONDS)  # untimed: the new batteries' first forecasts
        before = {name: usage(it.pid)[0] for name, it in load.server.processes.items()}
        delays = await load.hold(seconds // TICK_SECONDS)
        in_time = np.mean(delays < TICK_SECONDS)
        print(
            f"{stoves:7,} stoves: {in_time:.1%} in time, median {np.median(delays) * 1e3:,.0f} ms"
        )
        if load.server.messages_per_sample == 1:  # the textbook works in child processes
            for name, process in load.server.processes.items():
                cpu, peak = usage(process.pid)
                each = (cpu - before[name]) * 1000 / len(delays)
                print(f"{'':16}{name}: {each:.2f} ms of CPU a sample, {peak:.0f} MB", flush=True)
        if in_time < 0.99:
            break
        most = stoves
    await asyncio.gather(*(listener.close() for listener in load.listeners))
    return most


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--textbook", type=int, nargs="*", default=[150, 200, 250, 300])
    parser.add_argument("--stoves", type=int, nargs="+", default=[750, 1000, 1250, 1500, 2000])
    parser.add_argument("--seconds", type=int, default=60, help="at each load")
    arguments = parser.parse_args()
    recorded, held = recording(hours=4), {}
    with programs.postgres_server(durable=True) as port:
        for start, steps in [
            (servers.textbook, arguments.textbook),
            (servers.product, arguments.stoves),
        ]:
            if not steps:
                continue
            print(start.__name__, flush=True)
            with (
                servers.services(port) as services,
                start(-(-max(steps) // STOVES), **services) as server,
            ):
                load = Load(server, recorded)
                held[start] = uvloop.run(capacity(load, steps, arguments.seconds))
                if start is servers.product:
                    print(stored(services["DATABASE_URL"], load.posted))
    print(f"StoveOps holds {held[servers.product]:,} stoves.")
    if baseline := held.get(servers.textbook):
        print(f"The textbook holds {baseline:,}: {held[servers.product] / baseline:.1f}x fewer.")


def stored(database_url: str, posted: int) -> str:
    with psycopg.connect(database_url) as database:
        readings, judged, shed = database.execute(
            """SELECT (SELECT COUNT(*) FROM plant_reading),
                      (SELECT COUNT(rl) FROM control_advicerecord),
                      (SELECT SUM(shed_ticks) FROM control_controlloop)"""
        ).fetchone()
    if readings != posted:
        raise RuntimeError(f"{posted:,} readings were acknowledged, and {readings:,} stored.")
    return f"All {readings:,} readings are stored. rl advised on {judged:,}; {shed:,} ticks shed."


if __name__ == "__main__":
    main()
