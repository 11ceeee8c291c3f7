"""StoveOps' heartbeat, which beats only because the control loop has finished another tick."""

import math
import secrets
from datetime import datetime
from time import monotonic
from typing import Any

from stoveops.collector.ledger import Pulse
from stoveops.links.base import Link, WriteRefusedError
from stoveops.links.handshake import APP_HEARTBEAT, COUNTER_SIZE
from stoveops.process.advice import Phrase, say

# Of the PLC's watchdog, so that StoveOps stops writing before the PLC has to stop it.
STALL_SHARE = 2 / 3

LOOP_STOPPED = say("The control loop has stopped. Check the worker and Redis.")
NOT_BEATING = say("Waiting for the control loop's heartbeat.")


class Heartbeat:
    def __init__(self, link: Link[Any]) -> None:
        self._link = link
        poll_seconds = link.settings.poll_seconds(link.site)
        self._patience = max(STALL_SHARE * link.settings.watchdog_seconds, 2.5 * poll_seconds)
        # From anywhere, so that a new connection's first beat differs from the last one's last.
        self._count = secrets.randbelow(COUNTER_SIZE)
        self._ticked_at: datetime | None = None
        self._followed = False
        self._ticked = monotonic()
        self._beaten = -math.inf
        self._refusal: Phrase | None = None

    @property
    def problem(self) -> Phrase | None:
        return LOOP_STOPPED if monotonic() - self._ticked > self._patience else self._refusal

    @property
    def blocker(self) -> Phrase | None:
        return self.problem or (
            NOT_BEATING if monotonic() - self._beaten > self._patience else None
        )

    async def follow(self, pulse: Pulse, silent: bool) -> None:
        """`silent` withholds the beat, so that the PLC sheds to local if a fault lasts."""
        ticked = self._followed and pulse.ticked_at != self._ticked_at
        self._ticked_at, self._followed = pulse.ticked_at, True
        if ticked or silent:  # frozen values cause no ticks, and that is not the loop's fault
            self._ticked = monotonic()
        if not pulse.writes_enabled:
            self._beaten, self._refusal = -math.inf, None
        elif ticked and not silent:
            await self._beat()

    async def _beat(self) -> None:
        self._count = (self._count + 1) % COUNTER_SIZE
        try:
            await self._link.write({APP_HEARTBEAT: self._count})
        except WriteRefusedError as error:
            self._refusal = say("The PLC refuses the heartbeat: {why}.", why=error.why)
        else:
            self._beaten, self._refusal = monotonic(), None
