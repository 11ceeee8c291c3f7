"""Deadbands and delays: from what is seen at each sample to what is raised and cleared."""

from collections.abc import Iterator, Mapping
from enum import Enum, auto

from msgspec import Struct

from stoveops.alarms.catalogue import USUAL_TIMINGS, Kind, Point, Timing
from stoveops.alarms.life_cycle import Change
from stoveops.process.advice import Phrase

Detail = tuple[Phrase, ...]


class Sight(Enum):
    """What can be seen of a condition, other than that it holds."""

    GONE = auto()
    NEAR = auto()  # inside the deadband, or explained by another alarm: neither raise nor clear
    UNKNOWN = auto()  # its input has failed, so the last that was seen stands
    OUT_OF_PHASE = auto()


class Within(Struct, frozen=True):
    """The value is back from its limit by this much, in the deadband's unit."""

    margin: float


Seen = Detail | Sight | Within  # a Detail says that the condition holds, and with what values


class Gate(Struct, array_like=True):
    """Exists only while its alarm is up, is about to be, or is suppressed."""

    began_ms: int
    up: bool = False
    suppressed: bool = False
    turning_since_ms: int | None = None
    detail: Detail = ()


class Edge(Struct, frozen=True):
    point: Point
    change: Change
    detail: Detail


def past_limit(excess: float, detail: Detail) -> Seen:
    """`excess` is how far the value lies beyond its limit, in the deadband's unit."""
    return detail if excess >= 0 else Within(-excess)


def pass_through(
    gates: dict[Point, Gate],
    time_ms: int,
    seen: Mapping[Point, Seen],
    timings: Mapping[Kind, Timing] = USUAL_TIMINGS,
) -> list[Edge]:
    """Updates `gates` in place. A point that `seen` leaves out is gone."""
    for point, sight in seen.items():
        if isinstance(sight, tuple):
            gates.setdefault(point, Gate(time_ms))
    edges = []
    for point, gate in list(gates.items()):
        for change in _follow(timings[point.kind], gate, time_ms, seen.get(point, Sight.GONE)):
            edges.append(Edge(point, change, gate.detail if change is Change.RAISED else ()))
        if not (gate.up or gate.suppressed or gate.turning_since_ms is not None):
            del gates[point]
    return edges


def _follow(timing: Timing, gate: Gate, time_ms: int, seen: Seen) -> Iterator[Change]:
    if isinstance(seen, Within):
        seen = Sight.NEAR if seen.margin < timing.deadband else Sight.GONE
    if seen is Sight.OUT_OF_PHASE:
        if gate.up:
            gate.up, gate.suppressed = False, True
            yield Change.SUPPRESSED
        gate.turning_since_ms = None
        return
    if gate.suppressed:
        gate.suppressed = False
        yield Change.CLEARED
    if seen is Sight.UNKNOWN:
        turning = gate.turning_since_ms is not None and not gate.up
    else:
        turning = seen is Sight.GONE if gate.up else isinstance(seen, tuple)
    if not turning:
        gate.turning_since_ms = None
        return
    if isinstance(seen, tuple):
        gate.detail = seen
    if gate.turning_since_ms is None or gate.turning_since_ms > time_ms:  # a clock was set back
        gate.turning_since_ms = time_ms
    delay = timing.clear_delay if gate.up else timing.delay
    if time_ms - gate.turning_since_ms >= delay * 1000:
        gate.up, gate.turning_since_ms = not gate.up, None
        yield Change.RAISED if gate.up else Change.CLEARED
