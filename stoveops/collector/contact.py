"""A session's contact with the database, which it may lose while its link stays up."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error as DatabaseError

from stoveops.collector.backlog import Backlog
from stoveops.collector.ledger import Ledger
from stoveops.collector.status import StatusBoard
from stoveops.database import Database
from stoveops.process.advice import Phrase, say
from stoveops.process.signals import Sample

RETRY_SECONDS = 0.5
PATIENCE_SECONDS = 2.0  # for an announcement, before reading goes on without the database

DATABASE_LOST = say("The collector lost the database.")


class Contact:
    """Out of touch from any disconnection until the database has recorded it.

    That record ends every open command and `auto`, so nothing may be written to the PLC before it.
    """

    def __init__(self, ledger: Ledger, database: Database, backlog: Backlog) -> None:
        self.ledger, self.database, self._backlog = ledger, database, backlog
        self.status = StatusBoard(ledger, database)
        self._telling: asyncio.Task[None] | None = None

    @property
    def in_touch(self) -> bool:
        """Raises LeaseLostError if the database has come back with another holder."""
        if self._telling and self._telling.done():
            self._telling.result()
            self._telling = None
        return self._telling is None

    @contextmanager
    def watched(self) -> Iterator[None]:
        """A database error ends the block, and the contact."""
        try:
            yield
        except DatabaseError:
            self._tell(DATABASE_LOST, DATABASE_LOST)

    async def announce(self, why: Phrase, is_fault: bool = True) -> None:
        """Say that there is no connection to the PLC."""
        telling = self._tell(why, why if is_fault else None)
        await asyncio.wait([telling], timeout=PATIENCE_SECONDS)
        if telling.done():
            telling.result()

    async def keep(self, sample: Sample) -> None:
        await asyncio.to_thread(self._backlog.keep, self.ledger.battery.slug, sample)

    def close(self) -> None:
        if self._telling:
            self._telling.cancel()

    def _tell(self, why: Phrase, problem: Phrase | None) -> asyncio.Task[None]:
        async def keep_trying() -> None:
            while True:
                with suppress(DatabaseError):
                    return await self.status.disconnected(why, problem)
                await asyncio.sleep(RETRY_SECONDS)

        self.close()
        self._telling = asyncio.create_task(keep_trying())
        return self._telling
