"""Judge from successive scans whether a PLC that answers is really alive."""

from stoveops.links.handshake import PLC_HEARTBEAT, REPLY_FIELDS, ahead
from stoveops.links.points import Points, number, stated_phase
from stoveops.links.settings import LinkSettings
from stoveops.links.tags import PHASE_FLAGS, field_of, signal_of
from stoveops.process.advice import Phrase, say
from stoveops.process.site import Site

# A temperature may rest for an hour, but a live pressure or flow never stands still.
RESTLESS = ("gas_pressure", "air_pressure", "gas_flow", "air_flow", "blast_flow")
FEWEST_RESTLESS = 2
MISSED_BEATS = 2.5  # with the default times, the first poll that finds the same count
# Time sync slews a clock by far less than this between two polls.
CLOCK_JUMP_SECONDS = 2.0
# An event that is over at once stays on the screen, and stops writing, for this part of a watchdog.
NOTICE_SHARE = 0.5

HEARTBEAT_STOPPED = say("The PLC's heartbeat has stopped, so its values are frozen.")
FROZEN = say("No measurement is changing: the values seem frozen.")
RESTARTED = say("The PLC has restarted.")
CLOCK_JUMPED = say("This computer's clock has jumped.")


class Watch:
    """Times are on the monotonic clock, except for `wall`."""

    def __init__(self, link: LinkSettings, site: Site) -> None:
        self.link, self.site = link, site
        self.problem: Phrase | None = None
        self._patience = max(MISSED_BEATS * link.heartbeat_seconds, link.watchdog_seconds / 5)
        # Never on two equal polls alone, which a source with our own period can give.
        self._frozen_seconds = max(link.frozen_seconds, 1.5 * link.poll_seconds(site))
        self._measured = [name for name in link.tags if signal_of(name)]
        self._points: Points = {}
        self._beat: float | None = None
        self._beat_at: float | None = None
        self._beat_proven = False
        self._values: list[float | None] = []
        self._values_at = 0.0
        self._clock_offset: float | None = None
        self._notice: Phrase | None = None
        self._notice_until = 0.0

    def observe(self, points: Points, now: float, wall: float) -> None:
        self._points = points
        found = [self._check_heartbeat(now), self._check_values(now)]
        if (
            self._clock_offset is not None
            and abs(wall - now - self._clock_offset) > CLOCK_JUMP_SECONDS
        ):
            self._note(CLOCK_JUMPED, now)
        self._clock_offset = wall - now
        notice = self._notice if now < self._notice_until else None
        self.problem = next(filter(None, [notice, *found]), None)

    def is_live(self, now: float) -> bool:
        """False when the values are known to be old, and so must not be stored as new."""
        counting = number(self._points, PLC_HEARTBEAT) is not None
        return not (counting and self._beat_at and now - self._beat_at > self._patience)

    def blocker(self, stove: str) -> Phrase | None:
        """Why the link does not allow a write to this stove."""
        points = self._points
        if f"{stove}.sequence" not in self.link.tags:
            return say("The site file has no command tags for {stove}.", stove=stove)
        if self.problem:
            return self.problem
        if not self._beat_proven:
            return say("Waiting for the PLC's heartbeat.")
        for name in (f"{stove}.{field}" for field in REPLY_FIELDS):
            if number(points, name) is None:
                return say("{tag} cannot be read.", tag=name)
        if _state_is_bad(stove, points):
            return say("The PLC's state for {stove} is bad or unknown.", stove=stove)
        if not number(points, f"{stove}.remote"):
            return say("The PLC does not grant remote for {stove}.", stove=stove)
        return None

    def _check_heartbeat(self, now: float) -> Phrase | None:
        if PLC_HEARTBEAT not in self.link.tags:
            return None
        beat = number(self._points, PLC_HEARTBEAT)
        if beat is None:
            why = self._points[PLC_HEARTBEAT].problem or say("it has no value")
            return say("The PLC's heartbeat cannot be read: {why}.", why=why)
        if beat != self._beat:
            if self._beat is not None and ahead(int(beat), int(self._beat)) < 0:
                self._note(RESTARTED, now)
            self._beat_proven = self._beat is not None
            self._beat, self._beat_at = beat, now
        return None if self.is_live(now) else HEARTBEAT_STOPPED

    def _check_values(self, now: float) -> Phrase | None:
        values = [number(self._points, name) for name in self._measured]
        if values != self._values:
            self._values, self._values_at = values, now
        restless = sum(
            bool(value) and field_of(name) in RESTLESS
            for name, value in zip(self._measured, values, strict=True)
        )
        checked = self.link.frozen_seconds and restless >= FEWEST_RESTLESS
        return FROZEN if checked and now - self._values_at > self._frozen_seconds else None

    def _note(self, notice: Phrase, now: float) -> None:
        self._notice = notice
        self._notice_until = now + NOTICE_SHARE * self.link.watchdog_seconds


def _state_is_bad(stove: str, points: Points) -> bool:
    """For a write, a phase guessed from the valves must not stand in for a failed state tag."""
    names = (f"{stove}.{field}" for field in ("phase", *PHASE_FLAGS))
    states = [points[name].value for name in names if name in points]
    contradictory = any(states) and stated_phase(stove, points) is None
    return None in states or contradictory
