"""Tell the control room and the log how a link is, once for each change."""

import logging

from stoveops.collector.ledger import Ledger
from stoveops.database import Database
from stoveops.process.advice import Phrase

logger = logging.getLogger(__name__)


class StatusBoard:
    def __init__(self, ledger: Ledger, database: Database) -> None:
        self._ledger, self._database = ledger, database
        self._shown: tuple[Phrase | None, dict[str, Phrase]] | None = None
        self._logged: Phrase | None = None
        self.missed_polls = 0

    async def report(self, problem: Phrase | None, blocked: dict[str, Phrase]) -> None:
        if self._shown != (problem, blocked):
            await self._database.run(self._ledger.report, problem, blocked)
            self._shown = (problem, blocked)
            self._log(problem)

    async def disconnected(self, why: Phrase, problem: Phrase | None) -> None:
        """`why` is the reason given to commands and modes. An ordinary start is no `problem`."""
        self._log(problem)
        self._shown = None
        await self._database.run(self._ledger.disconnect, why, problem)

    def _log(self, problem: Phrase | None) -> None:
        slug = self._ledger.battery.slug
        if problem and not self._logged:
            logger.warning("%s: %s", slug, problem)
        elif self._logged and not problem:
            logger.info("%s: The link is well again.", slug)
        self._logged = problem
