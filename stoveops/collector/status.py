"""Tell the control room and the log how a link is, once for each change."""

import logging

from stoveops.collector.database import Database
from stoveops.collector.ledger import Ledger

logger = logging.getLogger(__name__)


class StatusBoard:
    def __init__(self, ledger: Ledger, database: Database) -> None:
        self._ledger, self._database = ledger, database
        self._shown: tuple[str, dict[str, str]] | None = None
        self._logged = ""
        self.missed_polls = 0

    async def report(self, problem: str, blocked: dict[str, str]) -> None:
        if self._shown != (problem, blocked):
            await self._database.run(self._ledger.report, problem, blocked)
            self._shown = (problem, blocked)
            self._log(problem)

    async def disconnected(self, problem: str, why: str = "") -> None:
        """`why` is the reason given to commands and modes, where that is not a problem."""
        self._log(problem)
        self._shown = None
        await self._database.run(self._ledger.disconnect, why or problem, problem)

    def _log(self, problem: str) -> None:
        slug = self._ledger.battery.slug
        if problem and not self._logged:
            logger.warning("%s: %s", slug, problem)
        elif self._logged and not problem:
            logger.info("%s: The link is well again.", slug)
        self._logged = problem
