"""Which of a site's processes are alive. Each says so in Redis or, when embedded, with a file.

No database is involved, so a worker that is deep in a long job, or has lost the database, still
shows.
"""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import redis
from django.conf import settings

BEAT_SECONDS = 3
GONE_AFTER_SECONDS = 10
REDIS_SECONDS = 1
KEY_PREFIX = "stoveops.running."


class Process(NamedTuple):
    role: str  # web, collector, or a worker's queue
    host: str
    pid: str
    version: str


@cache
def version() -> str:
    try:
        return metadata.version("stoveops")
    except metadata.PackageNotFoundError:
        return "checkout"


@contextmanager
def present(role: str) -> Iterator[None]:
    name = ",".join(Process(role, socket.gethostname(), str(os.getpid()), version()))
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(BEAT_SECONDS):
            _announce(name)

    _announce(name)
    threading.Thread(target=beat, name="presence", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
        _withdraw(name)


def running() -> list[Process]:
    """Raises RedisError if Redis is away."""
    if settings.EMBEDDED:
        names = [file.name for file in _folder().glob("*,*,*,*") if _is_recent(file)]
    else:
        keys = redis_client().scan_iter(f"{KEY_PREFIX}*", count=1000)
        names = [key.removeprefix(KEY_PREFIX) for key in keys]
    return sorted({Process(*name.split(",")) for name in names})


def redis_client() -> Any:
    """One that gives up quickly."""
    return _client(settings.REDIS_URL)


@cache
def _client(url: str) -> redis.Redis:
    patience = {"socket_timeout": REDIS_SECONDS, "socket_connect_timeout": REDIS_SECONDS}
    return redis.from_url(url, decode_responses=True, **patience)


def _announce(name: str) -> None:
    with suppress(OSError, redis.RedisError):
        if settings.EMBEDDED:
            _folder().mkdir(exist_ok=True)
            (_folder() / name).touch()
        else:
            redis_client().set(KEY_PREFIX + name, "", ex=GONE_AFTER_SECONDS)


def _withdraw(name: str) -> None:
    with suppress(OSError, redis.RedisError):
        if settings.EMBEDDED:
            for file in _folder().iterdir():
                if file.name == name or not _is_recent(file):  # those of killed processes too
                    file.unlink()
        else:
            redis_client().delete(KEY_PREFIX + name)


def _folder() -> Path:
    return settings.STOVEOPS_HOME / "running"


def _is_recent(file: Path) -> bool:
    try:
        return abs(time.time() - file.stat().st_mtime) < GONE_AFTER_SECONDS
    except FileNotFoundError:
        return False
