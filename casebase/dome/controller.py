"""The paper's dome controller: retrieve, reuse, revise and retain.

A dome that is off its target is a problem. The nearest case gives the move, or else a rule makes
a trial. After the dome's lag the move is judged, and a good trial is offered as a new case.
Between moves the air/gas ratio is held, so that a change of gas pressure cannot undo them.
"""

from math import copysign, exp, inf, log

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from casebase.dome.case import Move, enriches, problem
from casebase.dome.course import Attempt, Course, Verdict, follow, judge, leaning_of
from casebase.dome.library import Match, MoveLibrary
from stoveops.process.advice import HOLD, Advice, Burner, Valves, say
from stoveops.process.site import Site

# Ratios are kept as logs of air/gas, so these are shares of the ratio.
TRIAL_STEP = 0.015
COOLING_PER_DEGREE, LARGEST_COOLING = 0.002, 0.04  # 1% of excess air takes about 4 °C off
NEAR_PEAK_STEPS = (0.008, 0.025)  # a smaller move shows nothing, and a larger one overshoots
RATIO_DEADBAND = 0.009
INSIDE_BOUNDS = 0.01

METER_SECONDS = 10.0  # for the meters to show a move, before the ratio is held again
AIR_ALLOWANCE = 3.0  # % that cases may move the air valve in one burn, since it sets the firing
SETTLING_SECONDS = 300.0  # after light-off the dome rises too fast to show a move's effect
SMOOTHING_SECONDS = 9.0
HOME_WEIGHT = 0.02  # of each judged move, in the ratio that the next burn starts from


class CaseMemory(Struct):
    courses: dict[str, Course] = {}
    homes: dict[str, float] = {}  # by stove: the ratio that its recent burns settled on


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

        verdict = self._revise(memory, course, now, stove, burner)
        if burner.seen_light_off and burner.burn_seconds < SETTLING_SECONDS:
            course.wait_from(now, burner)
        elif not course.attempt and abs(dome - self.target) > self.settings.deviation:
            course.attempt = self._solve(course, now, stove, burner)
            course.wait_from(now, burner)
        elif not course.attempt:  # on target, so whatever ratio it has is a good one
            course.adopt_ratio(burner)

        advice = _advice(course, burner, now)
        if verdict:
            advice.detail = advice.detail | {"record": msgspec.to_builtins(verdict)}
        return advice

    def _revise(
        self, memory: CaseMemory, course: Course, now: float, stove: str, burner: Burner
    ) -> Verdict | None:
        """Follow the move under way, and judge it once the dome's lag has passed."""
        if course.ratio is None:
            course.adopt_ratio(burner)
        follow(course, burner, now)
        if now - course.since < self.settings.lag_seconds:
            return None
        verdict = judge(course)
        _remember(memory, stove, course)
        if burner.steered_by != self.name:  # so that taking charge moves nothing
            course.adopt_ratio(burner)
        course.attempt = None
        course.wait_from(now, burner)
        return verdict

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
        return (
            Attempt(move, target, match.case_id, match.distance) if match else Attempt(move, target)
        )


def _room(burner: Burner) -> tuple[float, float]:
    """The most that a move may lean the mixture toward rich, and toward lean."""
    if burner.ratio is None or burner.ratio_bounds is None:
        return -inf, inf
    rich, lean = (log(bound / burner.ratio) for bound in burner.ratio_bounds)
    return min(rich + INSIDE_BOUNDS, 0), max(lean - INSIDE_BOUNDS, 0)


def _fits(match: Match, query: Move, course: Course, burner: Burner) -> bool:
    """No attribute shows the gas's heating value, so a case that once worked can be
    wrong today. It gives way to the limits, and to what this burn's moves have just shown."""
    move, leaning = match.move, leaning_of(match.move, burner)
    air_free = (
        "air_valve" in query.values and abs(course.air_moved + move.air_step) <= AIR_ALLOWANCE
    )
    rich, lean = _room(burner)
    if (move.air_step and not air_free) or not rich <= leaning <= lean:
        return False
    if query.values["dome_error"] > 0:
        return not enriches(move)
    return not course.uphill or NEAR_PEAK_STEPS[0] <= leaning * course.uphill <= NEAR_PEAK_STEPS[1]


def _trial(error: float, course: Course, burner: Burner) -> float:
    """The rule: cool with excess air, and heat by going the way that last made the dome rise.

    With nothing to go on it tries lean, the harmless side: a cold dome may already be rich.
    """
    rich, lean = _room(burner)
    if error > 0:
        return min(max(COOLING_PER_DEGREE * error, NEAR_PEAK_STEPS[0]), LARGEST_COOLING, lean)
    leaning = copysign(TRIAL_STEP, course.uphill)
    return leaning if rich <= leaning <= lean else -leaning


def _remember(memory: CaseMemory, stove: str, course: Course) -> None:
    if course.ratio is not None and course.attempt and course.attempt.move.values["dome_error"] < 0:
        home = memory.homes.get(stove, course.ratio)
        memory.homes[stove] = home + HOME_WEIGHT * (course.ratio - home)


def _advice(course: Course, burner: Burner, now: float) -> Advice:
    attempt = course.attempt
    distance = attempt and attempt.distance and round(attempt.distance, 3)
    detail = {"case": attempt.case_id, "distance": distance} if attempt else {}
    if attempt and not attempt.arrived:
        move = attempt.move
        told = {"error": move.values["dome_error"], "gas": move.gas_step, "air": move.air_step}
        if attempt.case_id is None:
            reason = say("Dome {error:+.0f} °C off. No case fits: trying gas {gas:+.1f}%.", **told)
        else:
            reason = say(
                "Dome {error:+.0f} °C off. Case {case:.0f}: gas {gas:+.1f}%, air {air:+.1f}%.",
                case=attempt.case_id,
                **told,
            )
        return Advice(attempt.target, reason, detail=detail)
    metered = not attempt or now - (attempt.arrived or now) >= METER_SECONDS
    if (
        metered
        and burner.ratio
        and course.ratio
        and abs(log(burner.ratio) - course.ratio) > RATIO_DEADBAND
    ):
        wanted = exp(course.ratio)
        reason = say("Air/gas has drifted: taking it back to {wanted:.3f}.", wanted=wanted)
        return Advice(Valves(burner.gas_valve_for(wanted, burner.ratio)), reason, detail=detail)
    if attempt:
        return Advice(HOLD, say("Waiting to see what the last move does."), detail=detail)
    return Advice(HOLD, say("No move is needed."))
