"""Fire at the hottest ratio, or lean of it to cap the dome, and at the paced rate."""

from math import copysign, exp, log

from msgspec import Struct, field
from msgspec.structs import replace

from inference.controllers.cap import AIR_STEP, DomeCap, ExtraAir
from inference.controllers.deadband import worth_correcting
from inference.controllers.firing_rate import AirMove, air_step, gas_lead
from inference.controllers.smoothing import Smoother
from inference.profile import Profile, StoveProfile
from inference.profile.traits import LEAST_PRESSURE
from stoveops.process.advice import HOLD, Advice, Burner, Pace, Peak, Phrase, Valves, say
from stoveops.process.site import Site
from stoveops.process.valves import follow

# Shares of the ratio.
DEADBAND = 0.007
CAPPED_DEADBAND = 0.012  # the cap's own feedback takes up the rest
CLEAN_LEAN = 0.015  # while pacing: it burns up most of the CO that the hottest flame leaves
CLIMBING_ROOM = 0.02
TURNED_DOWN = 0.8  # of the usual air
WASTE_GAS_ROOM = 30.0  # °C under its limit. Any nearer, and more air would bring on the cutback.
BACK_TO_USUAL_SECONDS = 600.0

WAITING = say("Waiting for the flame to settle.")
NO_SOFT_FLOWS = say("The optimizer needs both valve positions and both pressures.")


class Firing(Struct, array_like=True):
    cap: DomeCap = field(default_factory=DomeCap)
    extra_air: ExtraAir | None = None
    gas_pressure: Smoother = field(default_factory=Smoother)
    air_pressure: Smoother = field(default_factory=Smoother)
    disc: float = 0.0  # the gas valve's opening behind its backlash
    air_move: AirMove = field(default_factory=AirMove)
    paced: Pace | None = None  # kept until the usual rate is back, once pacing has ended


class OptimizerMemory(Struct):
    stoves: dict[str, Firing] = {}


class Optimizer:
    name = "optimizer"
    needs_flow_meters = False
    memory_type = OptimizerMemory

    def __init__(self, site: Site, profile: Profile) -> None:
        self.limits, self.profiles = site.limits, profile.stoves

    def advise(
        self, memory: OptimizerMemory, now: float, burners: dict[str, Burner]
    ) -> dict[str, Advice]:
        for stove in burners.keys() - memory.stoves.keys():
            memory.stoves[stove] = Firing()
        return {
            stove: self._advise(memory.stoves[stove], self.profiles[stove], burner)
            for stove, burner in burners.items()
        }

    def _advise(self, firing: Firing, profile: StoveProfile, burner: Burner) -> Advice:
        reading, peak = burner.reading, burner.peak
        if reading.gas_valve is not None:
            firing.disc = follow(firing.disc, reading.gas_valve, profile.gas_valve.backlash / 2)
        if not burner.seconds:
            firing.cap, firing.air_move = DomeCap(), AirMove()
            return Advice(HOLD, WAITING)
        ratio = _smooth_ratio(firing, profile, burner)
        if not (peak and ratio and burner.ratio_bounds):
            return Advice(HOLD, NO_SOFT_FLOWS, able=False)
        room = log(burner.ratio_bounds[1] / peak.ratio)
        if reading.dome_temp is not None:
            firing.cap.update(reading.dome_temp - self.limits.dome_target, room, burner.seconds)
        lean = firing.cap.lean
        wanted = max(peak.aim, peak.ratio * exp(lean)) if lean else peak.aim
        pace, change, gas = self._pace(firing, burner), 0.0, None
        if pace:
            wanted = max(wanted, peak.aim * exp(min(CLEAN_LEAN, room)))
            flows = _flows(profile, burner, ratio / wanted)
            change = firing.air_move.aim(burner, pace, flows, self.limits)
            if change > 0 and not lean and flows[1] < TURNED_DOWN * profile.usual_flows[1]:
                # A soft meter that errs down here must not pin the burner against its lean bound.
                wanted = min(wanted, burner.ratio_bounds[1] * exp(-CLIMBING_ROOM))
        off = log(ratio / wanted)
        if error := worth_correcting(off - gas_lead(change), CAPPED_DEADBAND if lean else DEADBAND):
            slack = copysign(profile.gas_valve.backlash / 2, error)
            gas = firing.disc + error / burner.gas_gain + slack
        detail = {"best_ratio": round(peak.ratio, 4), "spread": round(peak.spread, 4)}
        if pace is None:
            target = Valves(gas, self._air(firing, burner, room))
            return Advice(target, self._reason(peak, ratio, lean, gas is not None), detail=detail)
        detail["firing_rate"] = round(pace.rate, 3)
        target = self._paced(burner, gas, change, off)
        return Advice(target, self._paced_reason(pace, change, lean), detail=detail)

    def _pace(self, firing: Firing, burner: Burner) -> Pace | None:
        """When pacing ends, or fails, the stove is first brought back to its usual rate."""
        move = firing.air_move
        if burner.pace or burner.steered_by != self.name:
            firing.paced, firing.extra_air = burner.pace, None if burner.pace else firing.extra_air
        elif firing.paced and firing.paced.rate != 1:
            firing.paced, firing.air_move = replace(firing.paced, rate=1.0, capped=False), AirMove()
        elif move.goal is None and move.seconds > BACK_TO_USUAL_SECONDS:
            firing.paced = None
        return firing.paced

    def _paced(self, burner: Burner, gas: float | None, change: float, off: float) -> Valves:
        reading = burner.reading
        assert reading.air_valve is not None and reading.gas_valve is not None
        if not change:
            return Valves(gas)
        if burner.steered_by is None:
            # A person approves the whole move at once, and the guard keeps the ratio on the way.
            gas = reading.gas_valve + (off + change) / burner.gas_gain
            return Valves(gas, reading.air_valve + change / burner.air_gain)
        step = air_step(change, off)
        return Valves(gas, reading.air_valve + step / burner.air_gain if step else None)

    def _paced_reason(self, pace: Pace, change: float, lean: float) -> Phrase:
        if change > 0:
            return say("More air and gas, to fire at {rate:.0%} of the usual rate.", rate=pace.rate)
        if change < 0:
            return say("Less gas and air, to fire at {rate:.0%} of the usual rate.", rate=pace.rate)
        if lean > CLEAN_LEAN:
            return self._capped(lean)
        return say("Firing at {rate:.0%} of the usual rate, just lean.", rate=pace.rate)

    def _capped(self, lean: float) -> Phrase:
        template = "Running {lean:.0f}% lean, to hold the dome at {target:.0f} °C."
        return say(template, lean=max(100 * lean, 1.0), target=self.limits.dome_target)

    def _air(self, firing: Firing, burner: Burner, room: float) -> float | None:
        position, waste_gas = burner.reading.air_valve, burner.reading.waste_gas_temp
        if position is None or burner.steered_by != self.name:
            return None
        has_room = waste_gas is None or waste_gas < self.limits.waste_gas_max - WASTE_GAS_ROOM
        # More firing heats the dome, so the air is given back as the cap runs out of `room`.
        lean = firing.cap.held
        extra = max(min(lean, room - lean), 0.0) / burner.air_gain if has_room else 0.0
        air = firing.extra_air
        just_lit = burner.burn_seconds - burner.seconds <= self.limits.light_off_seconds
        if air and just_lit and (not air.is_ours(position) or air.goal <= air.base):
            air = firing.extra_air = None
        if air is None and extra > AIR_STEP:
            air = firing.extra_air = ExtraAir(position, position)
        if air is None:
            return None
        target = air.target(position, extra, burner.seconds)
        if not extra and air.goal <= air.base and air.rested:
            firing.extra_air = None
        return target

    def _reason(self, peak: Peak, ratio: float, lean: float, moving: bool) -> Phrase:
        if lean:
            return self._capped(lean)
        if not moving or peak.aim != peak.ratio:
            return say("Following the hottest flame, at air/gas {best:.3f}.", best=peak.ratio)
        if ratio < peak.ratio:
            template = "Less gas: air/gas is {ratio:.3f}, and the flame is hottest at {best:.3f}."
            return say(template, ratio=ratio, best=peak.ratio)
        template = "More gas: air/gas is {ratio:.3f}, and the flame is hottest at {best:.3f}."
        return say(template, ratio=ratio, best=peak.ratio)


def _flows(profile: StoveProfile, burner: Burner, gas_factor: float) -> tuple[float, float]:
    flows = profile.flows(burner)
    assert flows, "there is no ratio without both valves"
    return flows[0] * gas_factor, flows[1]


def _smooth_ratio(firing: Firing, profile: StoveProfile, burner: Burner) -> float | None:
    """The soft ratio without the pressure gauges' noise, which the valve must not chase."""
    if not (burner.soft_air_flow and burner.soft_gas_flow):
        return None
    reading, noise = burner.reading, 0.0
    for smoother, pressure, power in (
        (firing.air_pressure, reading.air_pressure, profile.air.pressure_power),
        (firing.gas_pressure, reading.gas_pressure, -profile.gas.pressure_power),
    ):
        if pressure is not None:
            noise += power * smoother.noise_in(log(max(pressure, LEAST_PRESSURE)))
    return burner.soft_air_flow / burner.soft_gas_flow * exp(-noise)
