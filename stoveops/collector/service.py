"""The collector: a session for every battery whose lease it holds."""

import asyncio
from contextlib import suppress

from django.conf import settings
from django.db import Error as DatabaseError

from stoveops.collector.backlog import Backlog
from stoveops.collector.forwarding import keep_forwarding
from stoveops.collector.lease import Leases
from stoveops.collector.seat import Seat
from stoveops.collector.session import Session
from stoveops.control.wakeup import listen
from stoveops.database import Database
from stoveops.plant.models import Battery

LEASE_SECONDS = 6.0
RENEWALS_PER_LEASE = 6
# Enough that a command does not queue behind polls; more would only contend for the interpreter.
DATABASE_THREADS = 4
# A database that is silent for this long counts as away. By then the heartbeat has stopped anyway.
DATABASE_PATIENCE_SECONDS = 10.0


async def run_collector(lease_seconds: float = LEASE_SECONDS) -> None:
    """Collect until cancelled."""
    await Collector(lease_seconds).run()


class Collector:
    def __init__(self, lease_seconds: float) -> None:
        self._renew_seconds = lease_seconds / RENEWALS_PER_LEASE
        self._leases = Leases(lease_seconds)
        self._lease_database = Database("lease", 1, DATABASE_PATIENCE_SECONDS)
        self._database = Database("collector", DATABASE_THREADS, DATABASE_PATIENCE_SECONDS)
        self._backlog = Backlog(settings.STOVEOPS_HOME)
        self._seat = Seat(settings.STOVEOPS_HOME)
        self._sessions: dict[int, Session] = {}

    async def run(self) -> None:
        listening = asyncio.create_task(listen(self._wake))
        forwarding = asyncio.create_task(keep_forwarding(self._backlog))
        try:
            while True:
                await self._renew()
                await asyncio.sleep(self._renew_seconds)
        finally:
            listening.cancel()
            forwarding.cancel()
            await self._stop_sessions()
            await self._database.close()
            with suppress(DatabaseError):
                await self._lease_database.run(self._leases.release)
            await self._lease_database.close()
            self._seat.leave()

    async def _renew(self) -> None:
        note = await asyncio.to_thread(self._seat.take)
        try:
            held = await self._lease_database.run(self._leases.renew, note.holder)
        except DatabaseError:  # each session says so, and carries on reading
            if not self._sessions:
                self._follow(note.batteries)
        else:
            self._follow(held)
            await asyncio.to_thread(self._seat.write, self._leases.holder, held)
            if note.links:
                await asyncio.to_thread(self._backlog.reserve)

    def _wake(self, battery_id: int) -> None:
        if session := self._sessions.get(battery_id):
            session.woken.set()

    def _follow(self, held: dict[int, Battery]) -> None:
        for key, session in list(self._sessions.items()):
            if session.task.done():
                del self._sessions[key]
            elif key not in held or held[key].site_file != session.battery.site_file:
                # Not waited for: a dead link is slow to close, and the leases need renewing.
                session.task.cancel()
        for key in held.keys() - self._sessions.keys():
            self._sessions[key] = Session(
                held[key], self._leases.holder, self._database, self._backlog
            )

    async def _stop_sessions(self) -> None:
        tasks = [session.task for session in self._sessions.values()]
        # Again and again, because a library that is closing may swallow one cancellation.
        while running := [task for task in tasks if task.cancel()]:
            await asyncio.wait(running, timeout=1)
        await asyncio.gather(*(session.sign_off() for session in self._sessions.values()))
