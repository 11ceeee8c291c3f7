"""Database work for the collector's event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, TypeVar

from django.db import connection

Answer = TypeVar("Answer")


class Database:
    """Threads of its own, so that nothing else in the process can keep the collector waiting."""

    def __init__(self, name: str, threads: int) -> None:
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)

    async def run(self, work: Callable[..., Answer], *args: Any) -> Answer:
        return await asyncio.get_running_loop().run_in_executor(self._threads, _run, work, args)

    async def close(self) -> None:
        await asyncio.to_thread(self._threads.shutdown, cancel_futures=True)


def _run(work: Callable[..., Answer], args: tuple[Any, ...]) -> Answer:
    try:
        # SQLite has one writer, and with 50 batteries a flush at each commit would use it up.
        # A power cut may undo the last polls, which only lengthens the gap that it makes anyway.
        _set_flushing("NORMAL")
        return work(*args)
    finally:
        # Back to PostgreSQL's pool, which replaces dead ones. SQLite's would be costly to reopen.
        if connection.vendor != "sqlite":
            connection.close()


def make_durable() -> None:
    """Have this job's commits, and all before them, survive a power cut."""
    _set_flushing("FULL")


def _set_flushing(level: Literal["NORMAL", "FULL"]) -> None:
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA synchronous = {level}")
