"""Keep one battery connected for as long as this collector holds it."""

import asyncio
import logging
from contextlib import closing, suppress

from django.db import Error as DatabaseError

from stoveops.collector.backlog import Backlog
from stoveops.collector.connection import Connection
from stoveops.collector.contact import Contact
from stoveops.collector.ledger import LeaseLostError, Ledger
from stoveops.database import Database
from stoveops.links.base import LinkError
from stoveops.links.config import parse_link
from stoveops.links.factory import link_class, make_link
from stoveops.links.settings import LinkSettings
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase, say
from stoveops.process.errors import InputError
from stoveops.process.samples import from_ms

logger = logging.getLogger(__name__)

# No back-off: however long the outage, reading resumes this soon after it ends.
RECONNECT_SECONDS = 2.0

STARTING = say("The collector has started afresh.")
STOPPED = say("The collector has stopped.")


class Session:
    def __init__(self, battery: Battery, holder: str, database: Database, backlog: Backlog) -> None:
        self.battery = battery
        self.woken = asyncio.Event()
        self._contact = Contact(Ledger(battery, holder), database, backlog)
        self._crashed = False
        self.task = asyncio.create_task(self._run(), name=f"collect {battery.slug}")

    async def sign_off(self) -> None:
        if self.battery.site.link is not None:
            with suppress(LeaseLostError, DatabaseError):
                await self._contact.database.run(self._contact.ledger.disconnect, STOPPED, STOPPED)

    async def _run(self) -> None:
        with suppress(LeaseLostError), closing(self._contact):
            await self._contact.announce(STARTING, is_fault=False)
            try:
                settings = parse_link(self.battery.site)
            except InputError as error:
                settings = None
                await self._contact.announce(
                    say("The link cannot be opened. {why}", why=str(error))
                )
            if settings is None:
                await asyncio.Future()  # until the site file changes
                return
            pause = min(RECONNECT_SECONDS, self.battery.site.battery.sample_seconds)
            while True:
                await self._contact.announce(await self._connect(settings))
                await asyncio.sleep(pause)

    async def _connect(self, settings: LinkSettings) -> Phrase:
        """Gives the problem that ended the connection."""
        try:
            await asyncio.to_thread(link_class, settings)  # importing it would delay other links
            stored_until = from_ms(self.battery.latest_ms)
            async with make_link(settings, self.battery.site, stored_until) as link:
                await Connection(link, self._contact).run(self.woken)
        except LeaseLostError:
            raise
        except LinkError as error:
            return say("The link to {plc} is down: {why}.", plc=settings.endpoint, why=error.why)
        except InputError as error:
            return say("The link's samples are refused. {why}", why=str(error))
        except Exception:  # one battery's trouble must not end the collector
            if not self._crashed:
                logger.exception("%s: the collector failed", self.battery.slug)
            self._crashed = True
        return say("The collector failed. Its log has the details.")
