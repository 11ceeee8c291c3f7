"""What the dome controller remembers of one burn, and how it judges its own moves."""

from math import copysign, log

from msgspec import Struct

from casebase.dome.case import Move, effect_of, enriches
from stoveops.process.advice import Burner, Valves

ARRIVED = 0.25  # % of travel. A move that never gets so near was not followed, and is not judged.
# A move's weight in the trend, the rise that the dome would have shown anyway. Moves in turn up
# and down show the trend between them; a run of gains hides it.
TURNED_WEIGHT, TREND_WEIGHT = 0.5, 0.15


class Attempt(Struct):
    """A move under way, or waiting to be judged."""

    move: Move
    target: Valves
    case_id: int | None = None  # None for a trial
    distance: float | None = None
    arrived: float | None = None  # when the valves got there


class Course(Struct):
    """One burn."""

    dome: float  # smoothed
    since: float  # when the present wait began
    dome_then: float
    waste_gas_then: float | None
    ratio: float | None  # to hold between moves
    trend: float | None = None  # °C in one lag
    uphill: float = 0.0  # 1 if the last move showed that leaner is hotter, -1 if richer is
    gaining: bool = False  # the last move beat the trend
    air_moved: float = 0.0
    attempt: Attempt | None = None

    def wait_from(self, now: float, burner: Burner) -> None:
        self.since, self.dome_then = now, self.dome
        self.waste_gas_then = burner.reading.waste_gas_temp

    def adopt_ratio(self, burner: Burner) -> None:
        self.ratio = burner.ratio and log(burner.ratio)


class Verdict(Struct):
    """A judged move, for the case base to count or to keep."""

    move: Move
    case_id: int | None
    good: bool


def leaning_of(move: Move, burner: Burner) -> float:
    """The change that a move makes to the log of air/gas."""
    return move.air_step * burner.air_gain - move.gas_step * burner.gas_gain


def follow(course: Course, burner: Burner, now: float) -> None:
    """Once the valves have made the move, its ratio becomes the one to hold."""
    attempt = course.attempt
    if attempt is None or attempt.arrived:
        return
    reading, move, target = burner.reading, attempt.move, attempt.target
    there = all(
        wanted is None or (at is not None and (wanted - at) / step <= min(ARRIVED / abs(step), 0.5))
        for wanted, at, step in (
            (target.gas, reading.gas_valve, move.gas_step),
            (target.air, reading.air_valve, move.air_step),
        )
    )
    if there:
        attempt.arrived = now
        if course.ratio is not None:
            course.ratio += leaning_of(move, burner)


def judge(course: Course) -> Verdict | None:
    """Learn what the wait that has just ended showed."""
    rise, trend, attempt = course.dome - course.dome_then, course.trend, course.attempt
    weight = TREND_WEIGHT if course.gaining else TURNED_WEIGHT
    course.trend = rise if trend is None else trend + weight * (rise - trend)
    course.gaining = trend is not None and rise > trend
    if trend is None or attempt is None or not (attempt.arrived and attempt.target):
        return None
    move, surplus = attempt.move, rise - trend
    course.uphill = copysign(1, -surplus if enriches(move) else surplus)
    effect = effect_of(move, surplus)
    move.effect = effect or move.effect
    if effect is None and attempt.case_id is None:
        return None
    return Verdict(move, attempt.case_id, good=effect is not None)
