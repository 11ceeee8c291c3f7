"""Put the site under load, and take it through the faults."""

import secrets
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from random import Random
from typing import Any

from benchmarks.drill import clients, schedule, site
from benchmarks.drill.checks import LINKED
from benchmarks.drill.evidence import Evidence, Fault
from benchmarks.drill.plant import WitnessPlc, design_for
from benchmarks.drill.schedule import Outage
from benchmarks.drill.services import Service, Services
from benchmarks.drill.volume import Volume
from stoveops.access.tokens import issue_token
from stoveops.collector.backlog import Backlog
from stoveops.collector.writing import enable_writing
from stoveops.links.config import parse_link
from stoveops.links.plc.layout import site_file
from stoveops.links.plc.modbus import serve_modbus
from stoveops.links.plc.serving import run_process
from stoveops.process.site import parse_site
from stoveops.simulator.battery import SimulatedBattery
from tests.support.plc import BURNING, Background, as_task, keys
from tests.support.programs import lasting_port, wait_until

GIVE_UP_SECONDS = 90.0
LOOK_SECONDS = 0.2


class Drill:
    def __init__(
        self, stack: ExitStack, services: Services, disk: Volume, seed: int, period: float, fed: int
    ) -> None:
        self.stack, self.services, self.disk, self.seed = stack, services, disk, seed
        self.design = design_for(period)
        watchdog = min(15.0, max(3.0, 4 * period))  # the default's 12 s at the usual period
        self.evidence = Evidence(period, self.design.site.stale_seconds, watchdog)
        self.room = clients.Room(self.evidence, services.hosts)
        self.fed = [design_for(period, f"fed-{number}") for number in range(fed)]
        self.chance = Random(seed)
        self.running: list[Future[None]] = []

    def run(self, outages: Iterable[Outage]) -> Evidence:
        with ExitStack() as load:
            self._start(load)
            self._time_recovery(time.time())
            for number, outage in enumerate(outages, 1):
                try:
                    self._return_to_auto()
                    self.evidence.faults.append(fault := self._suffer(outage))
                except TimeoutError as error:
                    self.evidence.gave_up = f"At fault {number}, {outage.kind}: {error}"
                    break
                worst = max(fault.recovery.values())
                print(f"{number}: {outage.kind}, well after {worst:.1f} s", file=sys.stderr)
        backlog = Backlog(self.services.site.home)
        _within(GIVE_UP_SECONDS, lambda: not backlog.waiting())
        self._kill(self.services.collector)
        wait_until(partial(site.ask, partial(site.read_back, self.evidence)), "the database")
        return self.evidence

    def _start(self, load: ExitStack) -> None:
        password, room = secrets.token_urlsafe(), self.room
        for worker in self.services.workers:  # these can load while the database is being made
            worker.launch()
        texts = [self._start_plc(), *(design.site_text for design in self.fed)]
        user, batteries = site.create_site(texts, password)
        enable_writing(batteries[0], user)
        self.auto_stove = batteries[0].stoves_by_name[BURNING]
        tokens = {it.slug: issue_token(it, "drill", user) for it in batteries}
        self.services.start(*self.services.all)
        self.supervisor = clients.Supervisor(room, user.username, password, self.seed)
        jobs: list[Callable[[], None]] = [self.supervisor.run]
        for seed, design in enumerate(self.fed, self.seed + 1):
            token = tokens[design.site.battery.slug]
            jobs.append(clients.Feeder(room, SimulatedBattery(design, seed), token, seed).run)
        for host in room.hosts:
            jobs.append(partial(clients.follow_screen, room, host, self.supervisor.cookie))
            jobs += [partial(clients.follow_feed, room, host, *each) for each in tokens.items()]
        threads = load.enter_context(ThreadPoolExecutor(len(jobs)))
        load.callback(room.stopped.set)
        self.running = [threads.submit(job) for job in jobs]

    def _start_plc(self) -> str:
        # The PLC shares this process, so on a busy host a usual time-out would drop its answers.
        times = {"watchdog_seconds": self.evidence.watchdog_seconds, "timeout_seconds": 20}
        text = site_file(self.design, "modbus", lasting_port(), keys(), **times)
        link: Any = parse_link(parse_site(text))
        plc = WitnessPlc(SimulatedBattery(self.design, self.seed), self.design.site.limits, link)
        plc.evidence, plc.chance = self.evidence, Random(self.seed)
        background = self.stack.enter_context(Background())
        for context in (serve_modbus(plc, link), as_task(run_process(plc, self.evidence.period))):
            self.stack.enter_context(background.within(context))
        return text

    def _suffer(self, outage: Outage) -> Fault:
        kind, victims = outage.kind, self.services.victims(outage)
        for victim in victims:
            self._kill(victim)
        fault = Fault(kind, time.time())
        if kind == schedule.FULL_VOLUME:
            self._fill_until_refused()
            victims = [self.services.postgres]  # which stops itself if its log cannot grow
        elif kind == schedule.POSTGRES_AND_COLLECTOR:
            self._restart_collector()
        elif kind == schedule.ALL_WORKERS and outage.turn == 0:
            fault.stalled_alarm = _within(GIVE_UP_SECONDS, partial(site.ask, site.all_stalled))
        time.sleep(outage.seconds)
        fault.restarted = time.time()
        if kind == schedule.FULL_VOLUME:
            self.disk.free()
        self.services.start(*victims)
        fault.returned = time.time()
        fault.recovery = self._time_recovery(fault.returned)
        fault.died = [service.name for service in self.services.all if not service.running]
        self.services.start(*self.services.all)
        return fault

    def _kill(self, service: Service) -> None:
        service.kill()
        if service is self.services.collector:
            self.evidence.collector_kills.append(time.time())

    def _fill_until_refused(self) -> None:
        """The database takes readings for as long as its last page has room."""
        posts, before = self.evidence.posts, len(self.evidence.posts)

        def refused() -> bool:
            self.disk.fill()
            return any(post.status != 200 for post in posts[before:])

        try:
            wait_until(refused, "the database to be full", GIVE_UP_SECONDS * self.evidence.period)
        except TimeoutError:
            self.disk.free()
            raise

    def _restart_collector(self) -> None:
        """Once it has kept a reading on disk. It must then read on, still with no database."""
        _within(GIVE_UP_SECONDS, Backlog(self.services.site.home).waiting)
        self._kill(self.services.collector)
        reads = len(self.evidence.reads)
        self.services.start(self.services.collector)
        wait_until(lambda: len(self.evidence.reads) > reads + 1, "polls", GIVE_UP_SECONDS)

    def _time_recovery(self, since: float) -> dict[str, float]:
        """Until every battery, socket and screen has something newer than `since`."""

        def shown(prefix: str) -> bool:
            times = [ms for name, ms in list(self.room.shown_ms.items()) if name.startswith(prefix)]
            return min(times, default=0) > since * 1000

        tests = {
            "reading": partial(site.ask, partial(site.all_stored_since, since)),
            "advice": partial(shown, "advice"),
            "screens": partial(shown, "screens"),
            "heartbeat": lambda: any(beat > since for beat in self.evidence.beats[-1:]),
        }
        took: dict[str, float] = {}
        while len(took) < len(tests) and time.time() < since + GIVE_UP_SECONDS:
            time.sleep(LOOK_SECONDS)
            for client in self.running:
                if client.done():
                    client.result()
            for name, test in tests.items():
                if name not in took and test():
                    took[name] = time.time() - since
        return {name: took.get(name, GIVE_UP_SECONDS) for name in tests}

    def _return_to_auto(self) -> None:
        """Only after another tick, in which `auto` would show if it had come back by itself."""

        def in_auto() -> bool:
            return self.room.panels[LINKED]["stoves"][BURNING]["mode"] == "auto"

        period, start = self.evidence.period, partial(self.supervisor.start_auto, self.auto_stove)
        time.sleep(period)
        wait_until(lambda: in_auto() or start(), "auto to start", GIVE_UP_SECONDS, period / 2)
        time.sleep(
            self.chance.uniform(0.2, 1.2) * period
        )  # a fault may come at any point of a tick


def _within(seconds: float, condition: Callable[[], object]) -> bool:
    with suppress(TimeoutError):
        return bool(wait_until(condition, seconds=seconds, pause=LOOK_SECONDS))
    return False
