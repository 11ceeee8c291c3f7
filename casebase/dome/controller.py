"""The paper's dome controller: retrieve, reuse, revise and retain.

A dome that is off its target is a problem. The nearest case gives the move, or else a rule makes
a trial. After the dome's lag the move is judged, and a good trial is offered as a new case.
Between moves the air/gas ratio is held, so that a change of gas pressure cannot undo them.
"""

from math import copysign, exp, log

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from casebase.dome.case import Move, effect_of, enriches, problem
from casebase.dome.library import Match, MoveLibrary
from stoveops.process.advice import HOLD, Advice, Burner, Valves, say
from stoveops.process.site import Site

# Ratios are kept as logs of air/gas, so these are shares of the ratio.
TRIAL_STEP = 0.015
COOLING_PER_DEGREE, LARGEST_COOLING = 0.002, 0.04  # 1% of excess air takes about 4 °C off
RATIO_DEADBAND = 0.009
INSIDE_BOUNDS = 0.01

ARRIVED = 0.25  # % of travel
AIR_ALLOWANCE = 3.0  # % that cases may move the air valve in one burn, since it sets the firing
SETTLING_SECONDS = 300.0  # after light-off the dome rises too fast to show a move's effect
SMOOTHING_SECONDS = 9.0
TREND_WEIGHT = 0.3  # of each judged move, in the rise that the dome would have shown anyway
EVIDENCE_KEPT = 0.3  # of what earlier moves showed, after each new one
SURE = 0.5  # °C of evidence, beyond which a case that disagrees is not reused
HOME_WEIGHT = 0.02  # of each judged move, in the ratio that the next burn starts from


class Attempt(Struct):
    """A move under way, or waiting to be judged."""

    move: Move
    target: Valves
    case_id: int | None  # None for a trial
    distance: float | None
    arrived: bool = False


class Course(Struct):
    """One burn."""

    dome: float  # smoothed
    since: float  # when the present wait began
    dome_then: float
    waste_gas_then: float | None
    ratio: float | None  # to hold between moves
    trend: float | None = None  # °C in one lag
    leaner_is_hotter: float = 0.0  # °C of evidence; negative says richer is
    air_moved: float = 0.0
    attempt: Attempt | None = None


class CaseMemory(Struct):
    courses: dict[str, Course] = {}
    homes: dict[str, float] = {}  # by stove: the ratio that its recent burns settled on


class Verdict(Struct):
    """A judged move, for the case base to count or to keep."""

    move: Move
    case_id: int | None
    good: bool


class CaseController:
    name = "cbr"
    needs_flow_meters = False
    memory_type = CaseMemory

    def __init__(self, site: Site, library: MoveLibrary) -> None:
        self.target = site.limits.dome_target
        self.library, self.settings = library, library.settings

    def advise(
        self, memory: CaseMemory, now: float, burners: dict[str, Burner]
    ) -> dict[str, Advice]:
        return {name: self._advise(memory, now, name, burner) for name, burner in burners.items()}

    def _advise(self, memory: CaseMemory, now: float, stove: str, burner: Burner) -> Advice:
        dome = burner.reading.dome_temp
        if not burner.seconds:
            memory.courses.pop(stove, None)
            return Advice(HOLD, say("Waiting for the flame to settle."))
        if dome is None or burner.reading.gas_valve is None:
            able = not {"dome_temp", "gas_valve"} & {*burner.suspect}
            return Advice(HOLD, say("Cases need the dome and the gas valve's position."), able)
        if stove not in memory.courses:
            ratio = self._first_ratio(memory, stove, burner)
            memory.courses[stove] = Course(dome, now, dome, burner.reading.waste_gas_temp, ratio)
        course = memory.courses[stove]
        course.dome += (dome - course.dome) * burner.seconds / (SMOOTHING_SECONDS + burner.seconds)

        verdict = None
        if course.attempt:
            _follow(course, course.attempt, burner)
        if now - course.since >= self.settings.lag_seconds:
            verdict = _judge(course)
            _remember(memory, stove, course)
            course.since, course.dome_then, course.attempt = now, course.dome, None
        settling = burner.seen_light_off and burner.burn_seconds < SETTLING_SECONDS
        if settling:
            course.since, course.dome_then = now, course.dome
        elif not course.attempt and abs(dome - self.target) > self.settings.deviation:
            course.attempt = self._solve(course, now, stove, burner)
            course.since, course.dome_then = now, course.dome
        if course.since == now:
            course.waste_gas_then = burner.reading.waste_gas_temp

        advice = _advice(course, burner)
        if verdict:
            advice.detail = advice.detail | {"record": msgspec.to_builtins(verdict)}
        return advice

    def _first_ratio(self, memory: CaseMemory, stove: str, burner: Burner) -> float | None:
        """The ratio found, unless the PLC has just set it and a better one is known."""
        if burner.ratio is None:
            return None
        if not burner.seen_light_off:
            return log(burner.ratio)
        return memory.homes.get(stove, log(self.library.usual_ratios.get(stove, burner.ratio)))

    def _solve(self, course: Course, now: float, stove: str, burner: Burner) -> Attempt:
        reading = burner.reading
        reading = replace(
            reading,
            gas_flow=reading.gas_flow or burner.soft_gas_flow,
            air_flow=reading.air_flow or burner.soft_air_flow,
        )
        minutes = burner.burn_seconds / 60 if burner.seen_light_off else None
        values = problem(reading, self.target, minutes, course.waste_gas_then)
        move = Move(stove=stove, start_ms=round(now * 1000), values=values)
        match = self.library.similar(stove, values)
        if match and not _fits(match, move, course, burner):
            match = None
        if match:
            move.gas_step, move.air_step = match.move.gas_step, match.move.air_step
            course.air_moved += move.air_step
        else:
            move.gas_step = round(
                -_trial(values["dome_error"], course, burner) / burner.gas_gain, 2
            )
        target = Valves(
            values["gas_valve"] + move.gas_step if move.gas_step else None,
            values["air_valve"] + move.air_step if move.air_step else None,
        )
        return Attempt(move, target, match and match.case_id, match and match.distance)


def _leaning(move: Move, burner: Burner) -> float:
    return move.air_step * burner.air_gain - move.gas_step * burner.gas_gain


def _in_bounds(leaning: float, burner: Burner) -> bool:
    if burner.ratio is None or burner.ratio_bounds is None:
        return True
    rich, lean = (log(bound / burner.ratio) for bound in burner.ratio_bounds)
    return leaning <= lean - INSIDE_BOUNDS if leaning > 0 else leaning >= rich + INSIDE_BOUNDS


def _fits(match: Match, query: Move, course: Course, burner: Burner) -> bool:
    """Revise: no attribute shows the gas's heating value, so a case that once worked can be
    wrong today. It gives way to the limits, and to what this burn's moves have just shown."""
    move, leaning = match.move, _leaning(match.move, burner)
    air_free = (
        "air_valve" in query.values and abs(course.air_moved + move.air_step) <= AIR_ALLOWANCE
    )
    if (move.air_step and not air_free) or not _in_bounds(leaning, burner):
        return False
    if query.values["dome_error"] > 0:
        return not enriches(move)
    return leaning * course.leaner_is_hotter >= 0 or abs(course.leaner_is_hotter) < SURE


def _trial(error: float, course: Course, burner: Burner) -> float:
    """The rule: cool with excess air, and heat by going the way that last made the dome rise.

    With nothing to go on it tries lean, the harmless side: a cold dome may already be rich.
    """
    if error > 0:
        return min(COOLING_PER_DEGREE * error, LARGEST_COOLING)
    leaning = copysign(TRIAL_STEP, course.leaner_is_hotter)
    return leaning if _in_bounds(leaning, burner) else -leaning


def _follow(course: Course, attempt: Attempt, burner: Burner) -> None:
    if attempt.arrived:
        return
    reading, move, target = burner.reading, attempt.move, attempt.target
    attempt.arrived = all(
        wanted is None or (at is not None and (wanted - at) * copysign(1, step) <= ARRIVED)
        for wanted, at, step in (
            (target.gas, reading.gas_valve, move.gas_step),
            (target.air, reading.air_valve, move.air_step),
        )
    )
    course.ratio = burner.ratio and log(burner.ratio)


def _judge(course: Course) -> Verdict | None:
    """Learn what the wait that has just ended showed."""
    rise, trend, attempt = course.dome - course.dome_then, course.trend, course.attempt
    course.trend = rise if trend is None else trend + TREND_WEIGHT * (rise - trend)
    if trend is None or attempt is None or not attempt.arrived:
        return None
    move, surplus = attempt.move, rise - trend
    course.leaner_is_hotter *= EVIDENCE_KEPT
    course.leaner_is_hotter += -surplus if enriches(move) else surplus
    effect = effect_of(move, surplus)
    move.effect = effect or move.effect
    if effect is None and attempt.case_id is None:
        return None
    return Verdict(move, attempt.case_id, good=effect is not None)


def _remember(memory: CaseMemory, stove: str, course: Course) -> None:
    if course.ratio is not None and course.attempt and course.attempt.move.values["dome_error"] < 0:
        home = memory.homes.get(stove, course.ratio)
        memory.homes[stove] = home + HOME_WEIGHT * (course.ratio - home)


def _advice(course: Course, burner: Burner) -> Advice:
    attempt = course.attempt
    detail = {"case": attempt.case_id, "distance": attempt.distance} if attempt else {}
    if attempt and not attempt.arrived:
        move = attempt.move
        told = {"error": move.values["dome_error"], "gas": move.gas_step, "air": move.air_step}
        if attempt.case_id is None:
            reason = say(
                "Dome {error:+.0f} °C from target. No case fits: trying gas {gas:+.1f}%.", **told
            )
        else:
            reason = say(
                "Dome {error:+.0f} °C from target. Case {case}: gas {gas:+.1f}%, air {air:+.1f}%.",
                case=attempt.case_id,
                **told,
            )
        return Advice(attempt.target, reason, detail=detail)
    if burner.ratio and course.ratio and abs(log(burner.ratio) - course.ratio) > RATIO_DEADBAND:
        wanted = exp(course.ratio)
        reason = say("Air/gas has drifted: taking it back to {wanted:.3f}.", wanted=wanted)
        return Advice(Valves(burner.gas_valve_for(wanted, burner.ratio)), reason, detail=detail)
    if attempt:
        return Advice(HOLD, say("Waiting to see what the last move does."), detail=detail)
    return Advice(HOLD, say("No move is needed."))
