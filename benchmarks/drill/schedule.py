"""Which faults come, in which order, and for how long."""

from collections.abc import Iterator
from itertools import count
from random import Random
from typing import NamedTuple

FULL_VOLUME = "full volume"
ALL_WORKERS = "all workers"
POSTGRES = "postgres"
POSTGRES_AND_COLLECTOR = "postgres and collector"
ONE_OF_EACH = "one of each but postgres"
KINDS = (
    *("web", "one worker", ALL_WORKERS, "collector", "redis"),
    *(POSTGRES, POSTGRES_AND_COLLECTOR, FULL_VOLUME),
)
OUTAGE_SECONDS = (0.5, 8.0)
LONG_OUTAGE_SECONDS = 45.0  # for any back-off to grow, once for Redis and once for PostgreSQL


class Outage(NamedTuple):
    kind: str
    seconds: float
    turn: int = 0


# Long enough for the PLC's watchdog to trip, and for the collector to give the database up.
SHORT = (Outage(ONE_OF_EACH, 2), Outage(POSTGRES, 4), Outage(FULL_VOLUME, 0.5))


def in_turns(seed: int) -> Iterator[Outage]:
    """Each kind once in every turn."""
    chance = Random(seed)
    for turn in count():
        for kind in chance.sample(KINDS, len(KINDS)):
            long = turn == 0 and kind in ("redis", POSTGRES)
            seconds = LONG_OUTAGE_SECONDS if long else chance.uniform(*OUTAGE_SECONDS)
            yield Outage(kind, seconds, turn)
