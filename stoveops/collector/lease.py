"""One collector for each battery, agreed through the database.

A holder counts up while it lives. Another takes over once it has watched that count stand still for
a whole lease on its own monotonic clock, so no wall clock, right or wrong, plays any part.
"""

import logging
import os
import secrets
import socket
from collections.abc import Callable
from time import monotonic

from django.db.models import F

from stoveops.collector.models import LinkState
from stoveops.plant.models import Battery

logger = logging.getLogger(__name__)

MAX_HOST_CHARACTERS = 60


class Leases:
    def __init__(self, seconds: float, clock: Callable[[], float] = monotonic) -> None:
        host = socket.gethostname()[:MAX_HOST_CHARACTERS]
        self.holder = f"{host}, process {os.getpid()} ({secrets.token_hex(3)})"
        self._seconds, self._clock = seconds, clock
        self._watched: dict[int, tuple[str, int, float]] = {}

    def renew(self, dead_holder: str = "") -> dict[int, Battery]:
        """Keep what we hold and take what is free. Gives the held batteries, by id."""
        if dead_holder not in ("", self.holder):
            LinkState.objects.filter(holder=dead_holder).update(holder=self.holder)
        LinkState.objects.filter(holder=self.holder).update(renewals=F("renewals") + 1)
        held = {}
        for battery in Battery.objects.select_related("link_state").defer("link_state__points"):
            state = getattr(battery, "link_state", None)
            if state is None and battery.site.link is not None:
                state = LinkState.objects.get_or_create(battery=battery)[0]
            if state and (state.holder == self.holder or self._take(state)):
                held[battery.pk] = battery
        return held

    def release(self) -> None:
        """Let a standby, or this collector's next run, take over at once."""
        LinkState.objects.filter(holder=self.holder).update(holder="")

    def _take(self, state: LinkState) -> bool:
        now = self._clock()
        holder, renewals, since = self._watched.get(state.pk, ("", -1, now))
        if state.holder and state.holder != holder:
            logger.info("%s: Standing by while %s holds it.", state.battery.slug, state.holder)
        if (holder, renewals) != (state.holder, state.renewals):
            self._watched[state.pk] = (state.holder, state.renewals, since := now)
        if state.holder and now - since < self._seconds:
            return False
        same = LinkState.objects.filter(pk=state.pk, holder=state.holder, renewals=state.renewals)
        taken = bool(same.update(holder=self.holder, renewals=state.renewals + 1))
        if taken and state.holder:
            logger.warning("%s: Took over from %s.", state.battery.slug, state.holder)
        return taken
