"""The processes of a distributed site, each of which can be killed and started again."""

import os
import signal
import subprocess
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import django

from benchmarks.drill import schedule
from stoveops.home import prepare_home
from tests.support import programs
from tests.support.installation import Installation

START_SECONDS = 180
POSTGRES_SETTINGS = (
    *("min_wal_size=32MB", "max_wal_size=48MB", "shared_buffers=32MB"),  # to fit the volume
    # A kill then loses the last seconds of commits, unless StoveOps itself asks for each flush.
    *("synchronous_commit=off", "wal_writer_delay=10s"),
)


class Service:
    """`ready` is a test, or words that it logs once it has started."""

    def __init__(
        self, log: Path, command: list[Any], ready: Callable[[], bool] | str, **options: Any
    ) -> None:
        self.name, self._log, self._ready, self._options = log.stem, log, ready, options
        self._command = [str(word) for word in command]
        self._process: subprocess.Popen[bytes] | None = None
        self._logged_bytes = 0

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def megabytes(self) -> float:
        """Resident in memory now."""
        assert self._process and self.running, f"{self.name} has ended"
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) / 1024

    @property
    def lines(self) -> list[str]:
        """Of its log."""
        return self._log.read_text().splitlines()

    def launch(self) -> None:
        with self._log.open("ab") as log:
            self._logged_bytes = log.tell()
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self._options
            )

    def is_ready(self) -> bool:
        if not self.running:  # as systemd would: PostgreSQL waits for its old children to go
            self.launch()
        if isinstance(self._ready, str):
            return self._ready.encode() in self._log.read_bytes()[self._logged_bytes :]
        return self._ready()

    def kill(self) -> None:
        """With its children, and with no chance to tidy up."""
        if self._process and self.running:
            pid = self._process.pid
            self._process.send_signal(signal.SIGSTOP)  # so that it starts no more of them
            children = subprocess.run(["ps", "-o", "pid=", "--ppid", str(pid)], capture_output=True)
            for each in [*map(int, children.stdout.split()), pid]:
                with suppress(ProcessLookupError):
                    os.kill(each, signal.SIGKILL)
            self._process.wait()

    def stop(self) -> None:
        """PostgreSQL frees its shared memory only when it is asked to stop."""
        if self._process and self.running and self.name == "postgres":
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()
        self.kill()


class Services:
    """The database and the site's home share `folder`, as they do on a small server."""

    def __init__(self, stack: ExitStack, folder: Path, logs: Path, short: bool) -> None:
        self._stack, self._logs = stack, logs
        database_port, redis_port, *web_ports = (programs.lasting_port() for _ in range(4))
        (folder / "postgres").mkdir()
        serve, options = programs.create_postgres(folder / "postgres", database_port)
        ready = partial(programs.postgres_is_ready, database_port)
        serve += [f"--{setting}" for setting in POSTGRES_SETTINGS]
        self.postgres = self._add("postgres", serve, ready, **options)
        ready = partial(programs.is_listening, redis_port)
        self.redis = self._add("redis", programs.redis_command(redis_port), ready, cwd=folder)
        self.site = Installation(
            folder / "home",
            DATABASE_URL=f"postgres://stoveops@127.0.0.1:{database_port}/postgres",
            REDIS_URL=f"redis://127.0.0.1:{redis_port}/0",
        )
        self.hosts = [f"127.0.0.1:{port}" for port in web_ports]
        self.webs = [
            self._ours(f"web-{n}", "StoveOps is at", "serve", "--port", port)
            for n, port in enumerate(web_ports)
        ]
        self.workers = [
            self._ours(f"control-{n}", "Working on", "worker", "control", "--processes", processes)
            for n, processes in enumerate([1, 1 if short else 2])
        ]
        self.collector = self._ours("collector", "Collecting", "collect")
        self.batch = self._ours("batch", "Working on", "worker", "batch")
        self.all = [self.postgres, self.redis, *self.webs, *self.workers, self.collector]
        self.all += [] if short else [self.batch]

    def enter(self) -> None:
        """Start the database and Redis, and set Django up in this process to use them."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that they end with it
        self.start(self.postgres, self.redis)
        os.environ.clear()
        os.environ.update(self.site.env, DJANGO_SETTINGS_MODULE="stoveops.settings")
        prepare_home()
        django.setup()

    def victims(self, outage: schedule.Outage) -> list[Service]:
        web, worker = (each[outage.turn % len(each)] for each in (self.webs, self.workers))
        return {
            "web": [web],
            "one worker": [worker],
            schedule.ALL_WORKERS: self.workers,
            "collector": [self.collector],
            "redis": [self.redis],
            schedule.POSTGRES: [self.postgres],
            schedule.POSTGRES_AND_COLLECTOR: [self.postgres],
            schedule.FULL_VOLUME: [],
            schedule.ONE_OF_EACH: [self.redis, web, worker, self.collector],
        }[outage.kind]

    def start(self, *services: Service) -> None:
        """Those that are not running. Returns once all are ready."""
        try:
            programs.wait_until(lambda: not _unready(services), seconds=START_SECONDS)
        except TimeoutError:
            late = (f"{it.name} did not start: {it.lines[-3:]}" for it in _unready(services))
            raise TimeoutError("\n".join(late)) from None

    def _ours(self, name: str, ready: str, *arguments: Any) -> Service:
        return self._add(name, [*self.site.program, *arguments], ready, env=self.site.env)

    def _add(self, name: str, command: list[Any], ready: Any, **options: Any) -> Service:
        service = Service(self._logs / f"{name}.log", command, ready, **options)
        self._stack.callback(service.stop)
        return service


def _unready(services: tuple[Service, ...]) -> list[Service]:
    """Launches each that is not running."""
    return [service for service in services if not service.is_ready()]
