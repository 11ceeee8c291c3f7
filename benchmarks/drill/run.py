"""Put the site under load, and take it through the faults."""

import secrets
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count, islice
from random import Random
from typing import Any

from benchmarks.drill import clients, site
from benchmarks.drill.checks import LINKED
from benchmarks.drill.evidence import Evidence, Fault
from benchmarks.drill.plant import WitnessPlc, design_for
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

OUTAGE_SECONDS = (0.5, 8.0)
BRIEF_OUTAGE_SECONDS = (0.5, 1.0)
LONG_OUTAGE_SECONDS = 45.0  # for any back-off to grow, once for Redis and once for PostgreSQL
GIVE_UP_SECONDS = 90.0
LOOK_SECONDS = 0.2


class Drill:
    def __init__(
        self, stack: ExitStack, services: Services, disk: Volume, seed: int, period: float, fed: int
    ) -> None:
        self.stack, self.services, self.disk, self.seed = stack, services, disk, seed
        self.design = design_for(period)
        watchdog = min(15.0, max(6.0, 4 * period))  # the default's 12 s at the usual period
        self.evidence = Evidence(period, self.design.site.stale_seconds, watchdog)
        self.room = clients.Room(self.evidence, services.hosts)
        self.fed = [design_for(period, f"fed-{number}") for number in range(fed)]
        self.running: list[Future[None]] = []

    def run(self, faults: int, brief: bool) -> Evidence:
        with ExitStack() as load:
            self._start(load)
            self._time_recovery(time.time())
            for number, (kind, seconds, turn) in enumerate(islice(self._schedule(brief), faults)):
                self._return_to_auto()
                fault = self._suffer(kind, seconds, turn)
                self.evidence.faults.append(fault)
                worst = max(fault.recovery.values())
                print(f"{number + 1}: {kind}, well after {worst:.1f} s", file=sys.stderr)
                if worst >= GIVE_UP_SECONDS:
                    break
        backlog = Backlog(self.services.site.home)
        _within(GIVE_UP_SECONDS, lambda: not backlog.waiting())
        self._kill(self.services.collector)
        wait_until(partial(site.ask, partial(site.read_back, self.evidence)), "the database")
        return self.evidence

    def _start(self, load: ExitStack) -> None:
        password, room = secrets.token_urlsafe(), self.room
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
        watchdog = self.evidence.watchdog_seconds
        text = site_file(self.design, "modbus", lasting_port(), keys(), watchdog_seconds=watchdog)
        link: Any = parse_link(parse_site(text))
        plc = WitnessPlc(SimulatedBattery(self.design, self.seed), self.design.site.limits, link)
        plc.evidence, plc.chance = self.evidence, Random(self.seed)
        background = self.stack.enter_context(Background())
        for context in (serve_modbus(plc, link), as_task(run_process(plc, self.evidence.period))):
            self.stack.enter_context(background.within(context))
        return text

    def _schedule(self, brief: bool) -> Iterator[tuple[str, float, int]]:
        """Each kind once in every turn, in an order and for times that the seed decides."""
        chance, kinds = Random(self.seed), list(self._victims(0))
        if not self.disk.mounted:
            kinds.remove("full volume")
        for turn in count():
            for kind in chance.sample(kinds, len(kinds)):
                seconds = chance.uniform(*BRIEF_OUTAGE_SECONDS if brief else OUTAGE_SECONDS)
                long = not brief and turn == 0 and kind in ("redis", "postgres")
                yield kind, LONG_OUTAGE_SECONDS if long else seconds, turn

    def _victims(self, turn: int) -> dict[str, list[Service]]:
        services = self.services
        return {
            "web": [services.webs[turn % len(services.webs)]],
            "one worker": [services.workers[turn % len(services.workers)]],
            "all workers": services.workers,
            "collector": [services.collector],
            "redis": [services.redis],
            "postgres": [services.postgres],
            "postgres and collector": [services.postgres],
            "full volume": [],
        }

    def _suffer(self, kind: str, seconds: float, turn: int) -> Fault:
        victims = self._victims(turn)[kind]
        for victim in victims:
            self._kill(victim)
        fault = Fault(kind, time.time())
        if kind == "full volume":
            self._fill_until_refused()
            victims = [self.services.postgres]  # which stops itself if its log cannot grow
        elif kind == "postgres and collector":
            self._restart_collector()
        elif kind == "all workers" and turn == 0:
            fault.stalled_alarm = _within(GIVE_UP_SECONDS, partial(site.ask, site.all_stalled))
        time.sleep(seconds)
        fault.restarted = time.time()
        if kind == "full volume":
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

        wait_until(refused, "the database to be full", GIVE_UP_SECONDS * self.evidence.period)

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
        """Only after two more ticks, in which `auto` would show if it had come back by itself."""

        def mode() -> str:
            return self.room.panels[LINKED]["stoves"][BURNING]["mode"]

        time.sleep(2 * self.evidence.period)
        deadline = time.time() + GIVE_UP_SECONDS
        while mode() != "auto":
            if time.time() > deadline:
                raise TimeoutError("The supervisor could not start auto.")
            self.supervisor.start_auto(self.auto_stove)
            time.sleep(self.evidence.period)
        time.sleep(self.evidence.period)


def _within(seconds: float, condition: Callable[[], object]) -> bool:
    with suppress(TimeoutError):
        return bool(wait_until(condition, seconds=seconds, pause=LOOK_SECONDS))
    return False
