"""The simulated PLC on real sockets, with short times, behind a cable that tests can damage."""

import asyncio
import threading
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from msgspec.structs import replace

from stoveops.links.config import parse_link
from stoveops.links.factory import make_link
from stoveops.links.plc.credentials import Credentials
from stoveops.links.plc.layout import site_file
from stoveops.links.plc.program import Plc
from stoveops.links.plc.serving import run_process, serve
from stoveops.process.site import parse_site
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from tests.support.cable import Cable
from tests.support.programs import find_program, free_port

PROTOCOLS = ["modbus", "opcua", "mqtt"]
# A protocol never meets the database, so only one is repeated on PostgreSQL.
OPCUA, MQTT = (pytest.param(it, marks=pytest.mark.one_database) for it in PROTOCOLS[1:])
BURNING, BLOWING = "S2", "S1"  # at the simulator's default start
SAMPLE_SECONDS = 0.25
QUICK = replace(
    DEMO,
    site_text=DEMO.site_text.replace("sample_seconds = 3", f"sample_seconds = {SAMPLE_SECONDS}")
    + "light_off_seconds = 0\nvalve_rate_max = 600\n",
)
QUICK_TIMES = {
    "timeout_seconds": 1.0,
    "heartbeat_seconds": 0.1,
    "watchdog_seconds": 3.0,
    "command_seconds": 2.0,
    "confirm_seconds": 2.0,
    "frozen_seconds": 1.0,
}
# For tests that wait for no time-out, so that a busy machine cannot cause one.
PATIENT_TIMES = {
    "timeout_seconds": 30,
    "heartbeat_seconds": 0.3,
    "watchdog_seconds": 15,
    "command_seconds": 9,
    "frozen_seconds": 0,
}

_key_folder = TemporaryDirectory(prefix="stoveops-keys-")


@cache
def keys(name="plc"):
    return Credentials(Path(_key_folder.name) / name)


def link_to(site_text):
    site = parse_site(site_text)
    return make_link(parse_link(site), site, datetime.now(UTC))


def scan_of(site_text):
    async def read():
        async with link_to(site_text) as link:
            return await link.poll()

    return asyncio.run(read())


class Clock:
    """Stands in for `time.monotonic`."""

    now = 1000.0

    def __call__(self):
        return self.now


class Background:
    """An event loop on a thread, so that a test can stay synchronous and use the database."""

    def __enter__(self):
        started = threading.Event()

        async def idle():
            self.loop, self._done = asyncio.get_running_loop(), asyncio.Event()
            started.set()
            await self._done.wait()

        self._thread = threading.Thread(target=lambda: asyncio.run(idle()), daemon=True)
        self._thread.start()
        started.wait()
        return self

    def __exit__(self, *_):
        self.loop.call_soon_threadsafe(self._done.set)
        self._thread.join()

    def wait(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(120)

    def call(self, function, *args):
        async def called():
            return function(*args)

        return self.wait(called())

    @contextmanager
    def within(self, context):
        stack = AsyncExitStack()
        entered = self.wait(stack.enter_async_context(context))
        try:
            yield entered
        finally:
            self.wait(stack.aclose())


@asynccontextmanager
async def as_task(coroutine):
    task = asyncio.create_task(coroutine)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()


class Plant(ExitStack):
    """`site_text` connects to it through `cable`. Touch `plc` and `cable` through `call`."""

    def __init__(self, protocol, design=QUICK, times=PATIENT_TIMES, stepping=True):
        super().__init__()
        if protocol == "mqtt":
            find_program("mosquitto")
        port = free_port()
        self._served = parse_link(parse_site(site_file(design, protocol, port, keys(), **times)))
        self.plc = Plc(SimulatedBattery(design), design.site.limits, self._served)
        self.background = self.enter_context(Background())
        self.call = self.background.call
        self._server = self.enter_context(ExitStack())
        self.power_on()
        self.cable = self.enter_context(self.background.within(Cable(port).plugged_in()))
        self.site_text = site_file(design, protocol, self.cable.port, keys(), **times)
        self.process = self.enter_context(ExitStack())
        if stepping:
            steps = run_process(self.plc, design.site.battery.sample_seconds)
            self.process.enter_context(self.background.within(as_task(steps)))

    def power_off(self):
        self._server.close()

    def power_on(self):
        self.plc.restart()
        self._server.enter_context(self.background.within(serve(self.plc, self._served, keys())))

    def reading(self, stove=BURNING):
        return next(reading for reading in self.plc.sample.readings if reading.stove == stove)

    @property
    def received(self):
        return self.call(list, self.plc.journal)
