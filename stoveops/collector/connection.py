"""One open link: poll it on time, beat its heartbeat, and write its commands."""

import asyncio
import math
from contextlib import suppress
from time import monotonic
from typing import Any

from django.utils import timezone

from stoveops.collector.contact import Contact
from stoveops.collector.faults import list_faults
from stoveops.collector.heartbeat import Heartbeat
from stoveops.collector.ledger import Look
from stoveops.collector.models import InjectedFault
from stoveops.control.commands import TOO_LATE
from stoveops.control.models import Command
from stoveops.links.base import Link, Scan, WriteRefusedError
from stoveops.links.handshake import PLC_HEARTBEAT, command_values
from stoveops.links.points import Points, make_sample, number, scale_scan
from stoveops.links.readback import Flight, Verdict
from stoveops.links.simulated import SimulatedLink
from stoveops.links.watch import Watch
from stoveops.plant.set_points import SetPoints
from stoveops.process.advice import Phrase, say
from stoveops.process.signals import Sample

TAG_PAGE_SECONDS = 1.0  # the tag page's values are stored no more often than this
# Steps of the golden ratio spread any number of batteries evenly over the period.
STAGGER = (math.sqrt(5) - 1) / 2


class Connection:
    def __init__(self, link: Link[Any], contact: Contact) -> None:
        self.link, self.contact = link, contact
        self.ledger, self.database, self.status = contact.ledger, contact.database, contact.status
        self.settings, self.site = link.settings, link.site
        self._watch = Watch(self.settings, self.site)
        self._heartbeat = Heartbeat(link)
        self._flights: dict[str, Flight] = {}
        self._last_sample: Sample | None = None
        self._shown_at = -math.inf

    async def run(self, woken: asyncio.Event) -> None:
        """Until the link fails. Polls keep to the monotonic clock, and are never made up for."""
        period = self.settings.poll_seconds(self.site)
        await self.poll(woken)
        due = monotonic() + period * (1 - self.ledger.battery.pk * STAGGER % 1)
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(due - monotonic()):
                    await woken.wait()
            # Every stove gets its turn before a poll that is due, whose tick would replace it.
            for _ in self.site.battery.stoves:
                if woken.is_set():
                    woken.clear()
                    await self.dispatch(woken)
            if (late := monotonic() - due) >= 0:
                self.status.missed_polls += int(late / period)
                due += period * (1 + int(late / period))
                await self.poll(woken)

    async def poll(self, woken: asyncio.Event) -> None:
        """A sample that the database does not take goes to the backlog."""
        if isinstance(self.link, SimulatedLink) and self.contact.in_touch:
            with self.contact.watched():
                await self.database.run(self._steer_simulator, self.link)
        in_touch = self.contact.in_touch
        points, sample = self._observe(await self.link.poll())
        repeated = self._last_sample is not None and sample.time == self._last_sample.time
        new = sample if self._watch.is_live(monotonic()) and not repeated else None
        self._last_sample = sample
        if in_touch:
            with self.contact.watched():
                await self._judge(points, sample)
                await self._store(points, new, woken)
                return
        self._start_afresh()
        if new:
            await self.contact.keep(new)

    async def _store(self, points: Points, new: Sample | None, woken: asyncio.Event) -> None:
        now = monotonic()
        shown = points if now - self._shown_at >= TAG_PAGE_SECONDS else None
        self._shown_at = self._shown_at if shown is None else now
        pulse = await self.database.run(self.ledger.store, new, shown, self.status.missed_polls)
        await self._heartbeat.follow(pulse, silent=self._watch.problem is not None)
        if pulse.pending:
            woken.set()

    def _start_afresh(self) -> None:
        """Losing the database ends every command, and none is written before a new heartbeat."""
        self._flights.clear()
        self._heartbeat = Heartbeat(self.link)

    def _steer_simulator(self, link: SimulatedLink) -> None:
        battery = self.ledger.battery
        link.mix_to(SetPoints(battery).at(battery.latest_ms))
        if over := link.follow(list_faults(battery)):
            InjectedFault.objects.filter(pk__in=over).delete()

    def _observe(self, scan: Scan) -> tuple[Points, Sample]:
        points = scale_scan(scan, self.settings)
        self._watch.observe(points, monotonic(), timezone.now().timestamp())
        return points, make_sample(scan.time, points, self.site)

    async def _judge(self, points: Points, sample: Sample) -> dict[str, Phrase]:
        """Judge the link and the commands in flight. Gives the blocked stoves, with the reasons."""
        now, verdicts = monotonic(), {}
        for reading in sample.readings:
            flight = self._flights.get(reading.stove)
            if flight and (
                v := flight.judge(points, reading, now, self.settings, self.site.limits)
            ):
                verdicts[self._flights.pop(reading.stove).command_id] = v
        if verdicts:
            await self.database.run(self.ledger.settle, verdicts)
        blocked = {
            stove: why
            for stove in self.site.battery.stoves
            if (why := self._watch.problem or self._heartbeat.blocker or self._watch.blocker(stove))
        }
        await self.status.report(self._watch.problem or self._heartbeat.problem, blocked)
        return blocked

    async def dispatch(self, woken: asyncio.Event) -> None:
        """Read the plant afresh, and write the next waiting command if it still holds."""
        if self.contact.in_touch:
            with self.contact.watched():
                await self._dispatch(woken)
                return
        self._start_afresh()

    async def _dispatch(self, woken: asyncio.Event) -> None:
        read_at = monotonic()
        points, sample = self._observe(await self.link.read())
        blocked = await self._judge(points, sample)
        readings = {reading.stove: reading for reading in sample.readings}
        movable_air = [stove for stove in readings if f"{stove}.air_target" in self.settings.tags]
        look = Look(points, readings, blocked, movable_air, list(self._flights))
        command, more = await self.database.run(self.ledger.claim, look)
        if command and (verdict := await self._send(command, points, read_at)):
            await self.database.run(self.ledger.settle, {command.pk: verdict})
        if more:
            woken.set()

    async def _send(self, command: Command, points: Points, read_at: float) -> Verdict | None:
        """Gives a verdict if the command certainly did nothing."""
        settings, stove = self.settings, command.stove.name
        beat = number(points, PLC_HEARTBEAT)
        assert beat is not None and command.sequence, "else the stove would have been blocked"
        if overtaken := self._flights.pop(stove, None):
            verdict = Verdict(
                "unknown", say("The stove was returned to local first."), routine=True
            )
            await self.database.run(self.ledger.settle, {overtaken.command_id: verdict})
        # The database, or this whole process, may have stalled since the checks.
        if monotonic() - read_at > settings.command_seconds / 2:
            return Verdict("expired", TOO_LATE, routine=True)
        expires = int(beat) + round(settings.command_seconds / settings.heartbeat_seconds)
        try:
            await self.link.write(command_values(stove, command.valves, expires, command.sequence))
        except WriteRefusedError as error:
            return Verdict("refused", say("The write was refused: {why}.", why=error.why))
        self._flights[stove] = Flight(command.pk, command.sequence, command.valves, monotonic())
        return None
