"""Recheck every open socket of this process at once, in a few queries however many there are.

It reads the database, so a logout or a revocation counts whichever process or command made it.
"""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import Any, Protocol

from channels.db import database_sync_to_async
from django.db import Error as DatabaseError

logger = logging.getLogger(__name__)

RECHECK_SECONDS = 2
UNCHECKED_SECONDS = 10  # how long sockets stay open while the database does not answer


class Permit(Hashable, Protocol):
    """What let a socket in. Sockets with equal permits share one check."""

    @classmethod
    def still_valid(cls, permits: list[Any]) -> Iterable[Any]: ...


class Ending(Enum):
    WITHDRAWN = auto()
    UNCHECKED = auto()


class Patrol:
    def __init__(self) -> None:
        self._watched: dict[asyncio.Future[Ending], Permit] = {}

    @contextmanager
    def watching(self, permit: Permit) -> Iterator[asyncio.Future[Ending]]:
        if not self._watched:
            self._rounds = asyncio.create_task(self._keep_checking())
        ended = asyncio.get_running_loop().create_future()
        self._watched[ended] = permit
        try:
            yield ended
        finally:
            del self._watched[ended]
            if not self._watched:
                self._rounds.cancel()

    async def _keep_checking(self) -> None:
        checked_at = time.monotonic()
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            permits = set(self._watched.values())
            if (withdrawn := await _withdrawn(permits)) is not None:
                checked_at = time.monotonic()
                self._end(withdrawn, Ending.WITHDRAWN)
            elif time.monotonic() - checked_at > UNCHECKED_SECONDS:
                self._end(permits, Ending.UNCHECKED)

    def _end(self, permits: set[Permit], ending: Ending) -> None:
        for ended, permit in self._watched.items():
            if permit in permits and not ended.done():
                ended.set_result(ending)


async def _withdrawn(permits: set[Permit]) -> set[Permit] | None:
    """None if that cannot be told. No error may end the rounds, or sockets would stay for ever."""
    try:
        async with asyncio.timeout(UNCHECKED_SECONDS):
            return permits - await database_sync_to_async(_still_valid)(permits)
    except (DatabaseError, TimeoutError):
        return None
    except Exception:
        logger.exception("The open sockets could not be rechecked")
        return None


def _still_valid(permits: set[Permit]) -> set[Permit]:
    by_kind: dict[type[Permit], list[Permit]] = defaultdict(list)
    for permit in permits:
        by_kind[type(permit)].append(permit)
    return {valid for kind, alike in by_kind.items() for valid in kind.still_valid(alike)}


patrol = Patrol()
