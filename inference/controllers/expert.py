"""The rule expert: hold a metered air/gas ratio, and walk that ratio toward the hottest dome."""

from math import exp, log

from msgspec import Struct, field

from inference.controllers.cap import DomeCap
from inference.controllers.deadband import worth_correcting
from inference.profile import Profile
from stoveops.process.advice import HOLD, Advice, Burner, Phrase, Valves, say
from stoveops.process.site import Site

# Ratios are kept as logs, so these are shares of the ratio.
DEADBAND = 0.008
CLIMB_STEP, GAINING_STEP = 0.013, 0.02
FOLLOWED = 0.015  # a trial counts only if the ratio was, on average, this near its set point
INSIDE_BOUNDS = 0.01
CLIMB_SECONDS = 80.0  # about two lags of a dome thermocouple
# A trial's weight in the trend, the rise that the dome would have shown anyway. The mean of the
# trials before and after a turn shows the trend alone; a run of gains hardly shows it.
TURNED_WEIGHT, TREND_WEIGHT = 0.5, 0.15
SETTLING_SECONDS = 300.0  # after light-off the dome rises too fast to show the ratio's effect
HOME_SECONDS = 4 * 3600.0  # a burn starts from the mean set point of about this much firing
UNHEEDED_SECONDS = 600.0  # over which advice that nobody takes gives way to the ratio in use

NO_METERS = say("The expert needs both flow meters.")
WAITING = say("Waiting for the flame to settle.")


class Climb(Struct, array_like=True):
    """One burn's walk."""

    set_point: float
    direction: float = 1.0  # the first step is toward lean, the harmless side
    gaining: bool = False  # the last trial beat the trend
    seconds: float = 0.0  # into this trial
    error: float = 0.0  # ratio less set point, summed over those seconds
    dome: float | None = None  # at its start
    trend: float | None = None  # °C a trial
    cap: DomeCap = field(default_factory=DomeCap)


class ExpertMemory(Struct):
    climbs: dict[str, Climb] = {}
    homes: dict[str, tuple[float, float]] = {}  # mean set point, and the seconds behind it


class Expert:
    name = "expert"
    needs_flow_meters = True
    memory_type = ExpertMemory

    def __init__(self, site: Site, profile: Profile | None = None) -> None:
        self.dome_target = site.limits.dome_target
        stoves = profile.stoves if profile else {}
        self.usual = {name: log(own.usual_ratio) for name, own in stoves.items() if own.metered}

    def advise(
        self, memory: ExpertMemory, now: float, burners: dict[str, Burner]
    ) -> dict[str, Advice]:
        return {stove: self._advise(memory, stove, burner) for stove, burner in burners.items()}

    def _advise(self, memory: ExpertMemory, stove: str, burner: Burner) -> Advice:
        reading = burner.reading
        metered = reading.gas_flow is not None and reading.air_flow is not None
        if not burner.seconds:
            memory.climbs.pop(stove, None)
            return Advice(HOLD, WAITING if metered else NO_METERS, able=metered)
        if not metered or burner.ratio is None or burner.ratio_bounds is None:
            return Advice(HOLD, NO_METERS, able=False)
        ratio = log(burner.ratio)
        rich, lean = log(burner.ratio_bounds[0]), log(burner.ratio_bounds[1])
        climb = memory.climbs.get(stove)
        if climb is None:
            climb = memory.climbs[stove] = Climb(self._start(memory, stove, burner, ratio))
        if reading.dome_temp is None:
            climb.dome = None
        else:
            room = lean - climb.set_point
            climb.cap.update(reading.dome_temp - self.dome_target, room, burner.seconds)
            self._walk(climb, burner, ratio, reading.dome_temp)
        climb.set_point = min(max(climb.set_point, rich + INSIDE_BOUNDS), lean - INSIDE_BOUNDS)
        _remember(memory, stove, climb.set_point, burner.seconds)
        wanted = exp(climb.set_point + climb.cap.lean)
        error = worth_correcting(log(burner.ratio / wanted), DEADBAND)
        target = (
            Valves(burner.gas_valve_for(burner.ratio / exp(error), burner.ratio)) if error else HOLD
        )
        reason = self._reason(burner.ratio, wanted, bool(error), climb.cap.lean > 0)
        return Advice(target, reason, detail={"set_point": round(wanted, 4)})

    def _start(self, memory: ExpertMemory, stove: str, burner: Burner, found: float) -> float:
        """The ratio found, unless the PLC has just set it and a better one is known."""
        if not burner.seen_light_off:
            return found
        return memory.homes[stove][0] if stove in memory.homes else self.usual.get(stove, found)

    def _walk(self, climb: Climb, burner: Burner, ratio: float, dome: float) -> None:
        error = ratio - climb.cap.lean - climb.set_point
        if burner.steered_by is None:
            climb.set_point += error * min(burner.seconds / UNHEEDED_SECONDS, 1.0)
        elif burner.steered_by != self.name:
            climb.set_point += error  # so that taking charge moves nothing
            climb.dome = None
        settling = burner.seen_light_off and burner.burn_seconds < SETTLING_SECONDS
        if climb.dome is None or climb.cap.lean > 0 or settling:
            climb.dome, climb.trend, climb.seconds, climb.error = dome, None, 0.0, 0.0
            return
        climb.seconds += burner.seconds
        climb.error += error * burner.seconds
        if climb.seconds < CLIMB_SECONDS:
            return
        rise = dome - climb.dome
        trend = rise if climb.trend is None else climb.trend
        climb.trend = trend + (TREND_WEIGHT if climb.gaining else TURNED_WEIGHT) * (rise - trend)
        if abs(climb.error) / climb.seconds < FOLLOWED:
            climb.gaining = rise >= trend
            if not climb.gaining:
                climb.direction = -climb.direction
            climb.set_point += climb.direction * (GAINING_STEP if climb.gaining else CLIMB_STEP)
        climb.dome, climb.seconds, climb.error = dome, 0.0, 0.0

    def _reason(self, ratio: float, wanted: float, off: bool, capped: bool) -> Phrase:
        if capped:
            template = "Running lean, at air/gas {wanted:.3f}, to hold the dome at {target:.0f} °C."
            return say(template, wanted=wanted, target=self.dome_target)
        if not off:
            return say("Air/gas is on its set point of {wanted:.3f}.", wanted=wanted)
        if ratio < wanted:
            return say(
                "Less gas: air/gas is {ratio:.3f}, below {wanted:.3f}.", ratio=ratio, wanted=wanted
            )
        return say(
            "More gas: air/gas is {ratio:.3f}, above {wanted:.3f}.", ratio=ratio, wanted=wanted
        )


def _remember(memory: ExpertMemory, stove: str, set_point: float, seconds: float) -> None:
    home, weight = memory.homes.get(stove, (set_point, 0.0))
    weight = min(weight + seconds, HOME_SECONDS)
    memory.homes[stove] = (home + (set_point - home) * seconds / weight, weight)
