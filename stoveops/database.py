"""Database work for an event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import OperationalError, connection

Answer = TypeVar("Answer")


class Database:
    """Threads of its own, so that nothing else in the process can keep its caller waiting.

    Work that outlasts `patience`, in seconds, fails as if the database were away, though it may
    still be done later.
    """

    def __init__(self, name: str, threads: int, patience: float | None = None) -> None:
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._patience = patience

    async def run(self, work: Callable[..., Answer], *args: Any) -> Answer:
        job = asyncio.get_running_loop().run_in_executor(self._threads, _run, work, args)
        try:
            async with asyncio.timeout(self._patience):
                return await job
        except TimeoutError:
            raise OperationalError(f"no answer within {self._patience} s") from None

    async def close(self) -> None:
        await asyncio.to_thread(self._threads.shutdown, cancel_futures=True)


def _run(work: Callable[..., Answer], args: tuple[Any, ...]) -> Answer:
    try:
        return work(*args)
    finally:
        # Back to PostgreSQL's pool, which replaces dead ones. SQLite's would be costly to reopen.
        if connection.vendor != "sqlite":
            connection.close()
