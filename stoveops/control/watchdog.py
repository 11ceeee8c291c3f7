"""The alarms that no tick can raise, and the threads in the web server that watch for them."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from django.db import close_old_connections
from django.utils import timezone

from stoveops.alarms import notices
from stoveops.alarms.annunciator import Annunciator, raise_momentary
from stoveops.alarms.catalogue import Kind, Point
from stoveops.alarms.gates import Seen, Sight
from stoveops.alarms.handling import end_expired_shelvings
from stoveops.alarms.models import AlarmMemory, Tuning
from stoveops.control.tick import heartbeat_patience
from stoveops.plant.models import Battery, Stove
from stoveops.process.advice import Phrase, say
from stoveops.process.samples import to_ms

logger = logging.getLogger(__name__)

WATCHER = "watchdog"
LOOK_SECONDS = 2.0
LINK, STALLED = Point(Kind.LINK), Point(Kind.STALLED)


def look() -> None:
    """Several web servers may look at once, and still raise each alarm once."""
    end_expired_shelvings()
    stored = dict(AlarmMemory.objects.filter(watcher=WATCHER).values_list("battery_id", "gates"))
    tuned = dict(Tuning.objects.values_list("battery_id", "timings"))
    batteries = Battery.objects.select_related("loop", "link")
    for battery in batteries.defer("loop__state", "loop__latest", "loop__forecasts"):
        if battery.latest_ms or battery.site.link:  # otherwise no feed is expected yet
            alarms = Annunciator(battery, WATCHER, stored.get(battery.pk), tuned.get(battery.pk))
            # Delays run on the wall's clock, since a simulated one stops with its link.
            alarms.observe(to_ms(timezone.now()), _feed_conditions(battery), battery.now_ms)
            alarms.store()


def _feed_conditions(battery: Battery) -> dict[Point, Seen]:
    link, loop = getattr(battery, "link", None), getattr(battery, "loop", None)
    problem = (link.problem,) if link and link.problem else None
    if not battery.fresh_seconds:
        return {
            LINK: problem or (say("Readings have stopped, or come late."),),
            STALLED: Sight.NEAR,
        }
    ticked_at = loop and loop.ticked_at
    if not ticked_at or abs(timezone.now() - ticked_at) > heartbeat_patience(battery.site):
        # That stops the heartbeat, which the link then reports as a problem of its own.
        stalled = (say("Fresh readings are not being checked or acted on."),)
        return {STALLED: stalled, LINK: Sight.NEAR if problem else Sight.GONE}
    return {LINK: problem or Sight.GONE}


def report_unconfirmed(stove: Stove, why: Phrase | str) -> None:
    raise_momentary(stove.battery, Point(Kind.UNCONFIRMED, stove.name), say("{why}", why=why))


@contextmanager
def watching() -> Iterator[None]:
    """A thread for each job, so that a slow mail server delays no alarm and no webhook."""
    jobs: dict[str, Callable[[], None]] = {WATCHER: look}
    jobs |= {channel: partial(notices.send_due, channel) for channel in notices.channels()}
    stopped = threading.Event()
    for name, job in jobs.items():
        threading.Thread(target=_repeat, args=(name, job, stopped), name=name, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _repeat(name: str, job: Callable[[], None], stopped: threading.Event) -> None:
    failing = False
    while not stopped.wait(LOOK_SECONDS):
        try:
            job()
            failing = False
        except Exception:  # it must outlive a database outage, and anything else
            if not failing:
                logger.exception("The alarms' %s failed, and keeps trying", name)
            failing = True
        finally:
            close_old_connections()
