"""Put a simulated week through a distributed site, and watch the memory of each process.

Every 3 s sample is posted, stored, ticked by all the controllers and pushed to a socket. Forecasts
and chores follow, and pages are read each hour. Then the collector polls on, a sample at a time.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import httpx
import msgspec
from websockets.sync.client import connect

from benchmarks.drill.services import Service, Services
from stoveops.process.samples import to_ms
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import drive, reference_expert

# A simulated link makes the samples count as live, whatever their times.
SITE_FILE = f'{DEMO.site_text}\n[link]\nprotocol = "simulated"\ndesign = "demo"\nspeed = 300\n'
PAGES = ("/", "/alarms/")
POLLED_HOURS = 4
WARMING_ROWS = 2
MOST_GROWTH_MB = 5.0
PATIENCE_SECONDS = 120


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=7, choices=range(3, 366), metavar="N")
    parser.add_argument("--batch", type=int, default=300, help="Samples in a post and its tick.")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="stoveops-soak-")))
        folder.chmod(0o711)  # PostgreSQL may run as another user
        services = Services(stack, folder, folder, short=True)
        soak = Soak(stack, services)
        flat = _watch("day", soak.post(options.days, options.batch), soak.watched)
        flat &= _watch("hour", soak.poll(POLLED_HOURS), [services.collector])
        logged = (line for it in (*soak.watched, services.collector) for line in it.lines)
        failures = [line for line in logged if '"level": "error"' in line]
        print(f"{len(failures)} errors were logged.", *failures[:3], sep="\n")
    sys.exit(0 if flat and not failures else 1)


class Soak:
    def __init__(self, stack: ExitStack, services: Services) -> None:
        services.enter()
        from benchmarks.drill.site import create_site, session_cookie  # need the apps loaded
        from stoveops.access.tokens import issue_token

        user, [battery] = create_site([SITE_FILE], password=None)
        self.services, self._ticked_ms = services, 0
        self.watched = [services.webs[0], services.workers[0], services.batch, services.redis]
        services.start(*self.watched)
        bearer = {"Authorization": f"Bearer {issue_token(battery, 'soak', user)}"}
        site = {"base_url": f"http://{services.hosts[0]}", "timeout": PATIENCE_SECONDS}
        self.gateway = httpx.Client(headers=bearer, trust_env=False, **site)
        self.browser = httpx.Client(cookies=session_cookie(user), trust_env=False, **site)
        feed = f"ws://{services.hosts[0]}/ws/batteries/demo/"
        unhurried = {"ping_interval": None, "max_queue": None, "max_size": None, "proxy": None}
        self.socket = stack.enter_context(connect(feed, additional_headers=bearer, **unhurried))

    def post(self, days: int, batch: int) -> Iterator[None]:
        """Pauses after each day."""
        start = datetime.now(UTC).replace(microsecond=0) - timedelta(days=days)
        plant, expert = SimulatedBattery(DEMO, seed=1, start=start), reference_expert(DEMO)
        posted_ms = 0
        for hour in range(1, 24 * days + 1):
            samples = iter(drive(plant, 1, expert))
            while some := list(islice(samples, batch)):
                body = msgspec.json.encode(some)
                self.gateway.post("/api/v1/batteries/demo/samples", content=body).raise_for_status()
                self._wait_for_tick(posted_ms)  # the one before, so that the processes overlap
                posted_ms = to_ms(some[-1].time)
            for page in PAGES:
                self.browser.get(page, follow_redirects=True).raise_for_status()
            if hour % 24 == 0:
                yield

    def poll(self, hours: int) -> Iterator[None]:
        """Pauses after each hour."""
        self.services.start(self.services.collector)
        time_ms = self._wait_for_tick(to_ms(datetime.now(UTC)))
        for _ in range(hours):
            time_ms = self._wait_for_tick(time_ms + 3_600_000)
            yield

    def _wait_for_tick(self, time_ms: int) -> int:
        while self._ticked_ms < time_ms:
            self._ticked_ms = json.loads(self.socket.recv(PATIENCE_SECONDS))["time_ms"]
        return self._ticked_ms


def _watch(period: str, pauses: Iterator[None], services: list[Service]) -> bool:
    """Print the resident memory at each pause. True if none of it grew once it was warm."""
    print(f"MB after {period:5}", *(f"{service.name:>10}" for service in services))
    rows = []
    for number, _ in enumerate(pauses, 1):
        rows.append([service.megabytes for service in services])
        print(f"{number:14}", *(f"{each:10.1f}" for each in rows[-1]), flush=True)
    growth = [last - warm for warm, last in zip(rows[WARMING_ROWS - 1], rows[-1], strict=True)]
    print(f"{f'Since {period} {WARMING_ROWS}':14}", *(f"{each:+10.1f}" for each in growth))
    return max(growth) <= MOST_GROWTH_MB


if __name__ == "__main__":
    main()
