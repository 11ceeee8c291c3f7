"""One collector with many Modbus links, some of them dead: polls, and approval to PLC.

Everything is timed where the plant would see it, in the PLCs, which run in a process of their own.
Embedded, the collector's process also runs every tick. `--services` uses PostgreSQL, Redis and a
worker instead.
"""

import argparse
import asyncio
import multiprocessing
import os
import random
import statistics
import tempfile
import time
from contextlib import AsyncExitStack, ExitStack, suppress
from datetime import timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path
from subprocess import DEVNULL
from typing import Any
from unittest.mock import patch

import django
from msgspec.structs import replace

from stoveops.links.config import parse_link
from stoveops.links.handshake import APP_HEARTBEAT
from stoveops.links.plc.layout import site_file
from stoveops.links.plc.modbus import serve_modbus
from stoveops.links.plc.program import Plc
from stoveops.links.plc.serving import run_process
from stoveops.links.settings import ModbusSettings
from stoveops.process.errors import InputError
from stoveops.process.site import parse_site
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from tests.support import programs
from tests.support.installation import Installation
from tests.support.plc import BURNING, keys

DESIGN = replace(DEMO, site_text=DEMO.site_text + "light_off_seconds = 0\n")
PERIOD = DEMO.site.battery.sample_seconds
APPROVALS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batteries", type=int, default=50)
    parser.add_argument("--dead", type=int, default=5, help="More links, which never answer.")
    parser.add_argument("--seconds", type=float, default=21)
    parser.add_argument("--services", action="store_true")
    options = parser.parse_args()
    files = [_site_file(index) for index in range(options.batteries + options.dead)]
    with ExitStack() as stack:
        events = _start_plcs(stack, files[: options.batteries], files[options.batteries :])
        site = _install(stack, options.services)
        stoves, user = _load(files)
        if options.services:
            stack.enter_context(site.start("worker", "control", "--processes", 2, stdout=DEVNULL))
            stack.enter_context(site.start("collect"))
        else:
            from tests.collector.rig import collecting

            stack.enter_context(collecting())
        stoves = stoves[: options.batteries]
        _wait_for_remote(stoves)
        print(f"{options.batteries} batteries at {PERIOD:g} s, and {options.dead} dead links")
        _measure_polls(events, options.batteries, options.seconds, not options.services)
        _measure_approvals("woken at once", events, stoves[:APPROVALS], user)
        with patch("stoveops.control.commands.wake"):
            _measure_approvals(
                "baseline, at the next poll", events, stoves[-APPROVALS // 2 :], user
            )


def _site_file(index: int) -> str:
    text = site_file(DESIGN, "modbus", programs.free_port(), keys())
    return text.replace("plc-modbus", f"b{index}")


class TimedPlc(Plc):
    """Grants remote at every heartbeat, and reports each read and command with its time."""

    events: Any
    slug: str

    def image(self) -> Any:
        self.events.put(("read", self.slug, time.monotonic()))
        return super().image()

    def write(self, values: dict[str, float]) -> None:
        super().write(values)
        if APP_HEARTBEAT in values:
            self.arm(*self.stoves)
        else:
            self.events.put(("command", self.slug, time.monotonic()))


def _start_plcs(stack: ExitStack, live: list[str], dead: list[str]) -> Any:
    context = multiprocessing.get_context("spawn")
    events = context.Queue()
    process = context.Process(target=_run_plcs, args=(live, dead, events))
    process.start()
    stack.callback(process.terminate)
    events.get(timeout=300)
    return events


def _run_plcs(live: list[str], dead: list[str], events: Any) -> None:
    async def serve() -> None:
        plcs, servers = [], AsyncExitStack()
        for seed, text in enumerate(live + dead):
            site = parse_site(text)
            link = parse_link(site)
            assert isinstance(link, ModbusSettings)
            if text in dead:
                await asyncio.get_running_loop().create_server(
                    asyncio.Protocol, link.host, link.port
                )
                continue
            plc = TimedPlc(SimulatedBattery(DESIGN, seed), site.limits, link)
            plc.events, plc.slug = events, site.battery.slug
            await servers.enter_async_context(serve_modbus(plc, link))
            plcs.append(plc)
        events.put("ready")
        await asyncio.gather(*(run_process(plc, PERIOD) for plc in plcs))

    asyncio.run(serve())


def _install(stack: ExitStack, services: bool) -> Installation:
    addresses = {}
    if services:
        port = stack.enter_context(programs.postgres_server(durable=True))
        addresses["DATABASE_URL"] = programs.new_database(port)
        addresses["REDIS_URL"] = stack.enter_context(programs.redis_server())
    site = Installation(Path(stack.enter_context(tempfile.TemporaryDirectory())), **addresses)
    site.run("init")
    os.environ.clear()
    os.environ.update(site.env, DJANGO_SETTINGS_MODULE="stoveops.settings")
    django.setup()
    return site


def _load(files: list[str]) -> tuple[list[Any], Any]:
    from django.contrib.auth.models import User

    from stoveops.collector.writing import enable_writing
    from stoveops.plant.sites import save_site

    user = User.objects.create_superuser("benchmark")
    batteries = [save_site(text, user) for text in files]
    for battery in batteries:
        enable_writing(battery, user)
    return [battery.stoves_by_name[BURNING] for battery in batteries], user


def _wait_for_remote(stoves: list[Any]) -> None:
    from stoveops.control.commands import write_blocker

    for stove in stoves:
        programs.wait_until(partial(lambda one: not write_blocker(one), stove), "remote", 120)


def _measure_polls(events: Any, batteries: int, seconds: float, embedded: bool) -> None:
    start, cpu = time.monotonic(), time.process_time()
    reads: dict[str, list[float]] = {}
    while time.monotonic() < start + seconds:
        kind, slug, at = events.get(timeout=60)
        if kind == "read" and at > start:
            reads.setdefault(slug, []).append(at)
    share = (time.process_time() - cpu) / seconds
    gaps = [later - at for times in reads.values() for at, later in pairwise(times)]
    missed = sum(max(0, round(gap / PERIOD) - 1) for gap in gaps)
    print(f"Polls: {len(gaps)} from {len(reads)} of {batteries} batteries, {missed} missed")
    print(f"Longest wait between two polls: {max(gaps):.2f} s (on time is {PERIOD:g} s)")
    if embedded:
        print(f"Collecting, storing and ticking used {share:.0%} of one core")


def _measure_approvals(name: str, events: Any, stoves: list[Any], user: Any) -> None:
    chance = random.Random(0)
    tried = [_time_approval(events, stove, user, chance.uniform(0, 0.3)) for stove in stoves]
    times = [1000 * seconds for seconds in tried if seconds is not None]
    print(f"Approval to PLC, {name}: {len(times)} of {len(tried)} arrived", end="")
    print(f", median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms" if times else "")


def _time_approval(events: Any, stove: Any, user: Any, pause: float) -> float | None:
    """None if it was refused or expired, as happens when the machine is overloaded."""
    from stoveops.control.decisions import approve

    recommendation = _recommend(stove)
    time.sleep(pause)
    start = time.monotonic()
    with suppress(InputError):
        approve(recommendation, user)
        while time.monotonic() < start + 3 * PERIOD:
            kind, slug, at = events.get(timeout=60)
            if (kind, slug) == ("command", stove.battery.slug):
                return at - start
    return None


def _recommend(stove: Any) -> Any:
    """A small move, put to the supervisor now instead of whenever a controller wants one."""
    from django.utils import timezone

    from stoveops.control.changes import changing
    from stoveops.control.models import Recommendation

    with changing(stove.battery) as desk:
        control, finding = desk.controls[stove.name], desk.findings[stove.name]
        control.recommendation = Recommendation.objects.create(
            stove=stove,
            gas_valve=round((finding.reading.gas_valve or 0) - 0.5, 1),
            controller=finding.outcome.controller or "",
            reason={"template": "Benchmark."},
            inputs={},
            versions={},
            expires_at=timezone.now() + timedelta(minutes=1),
        )
        control.save()
    return control.recommendation


if __name__ == "__main__":
    main()
