"""A soft meter for one gas or air line, and the check of the real meter against it.

Errors here are logs of meter / soft meter, so 0.03 is 3%.
"""

from dataclasses import dataclass
from math import copysign, exp, hypot, inf, log, sqrt

from msgspec import Struct

from inference.profile.traits import LEAST_PRESSURE, FlowCurve, along
from inference.sensing.correction import Correction, Terms
from inference.sensing.faults import Fault
from stoveops.process.phases import GAS_FLOWING, VALVE_OPEN
from stoveops.process.valves import follow

BLOCK_SECONDS = 15.0  # readings are averaged over this long before they are judged or learned
BLOCKS_TO_CONVICT = 3
# The meter is judged by what was known one to two of these ago, before any drift was learned.
REFERENCE_SECONDS = 300.0
METER_LAG_SECONDS = 15.0  # the most by which a meter's damping trails the valve and pressure
WANDERS_ALLOWED = 4.0
DOUBTS_ALLOWED = 3.0
LEAST_SPIKE, SPIKE_NOISES = 0.10, 7.0
SPIKES_IN_A_ROW = 3  # more than this is a lasting error
NOISE_MEMORY = 100  # readings or blocks
# How wrong a curve may be away from where it was learned: per unit of log opening past its
# knots, and per square of log pressure from the usual.
VALVE_REACH_ERROR, PRESSURE_REACH_ERROR = 0.25, 0.15
NO_GAUGE_ERROR = 0.25  # what an unseen main's swings can do to the flow
LEAST_VALVE = 10.0  # %; below it, and below this share of the usual pressure, meters cut off
LEAST_PRESSURE_SHARE = 0.3
KNOWN_WELL = 0.05  # a soft meter learned live is offered once its doubt is under this


@dataclass(frozen=True, slots=True)
class Learning:
    """How far a curve is believed, and so how fast a meter may correct it."""

    doubts: Terms  # of the correction's weights, at first
    noise: float  # of one block, inflated because a meter's errors last for many blocks
    creep: float  # of a healthy meter in an hour
    least_tolerance: float
    leash: float  # the most that may ever be learned at the usual opening and pressure


ASSUMED = Learning(
    (3.0, 0.4, 0.3, 0.05), noise=0.015, creep=0.003, least_tolerance=0.035, leash=inf
)


def _learning_for(curve: FlowCurve | None) -> Learning:
    if curve is None or not curve.metered:
        return ASSUMED
    slope = hypot(0.025, curve.power_doubt)
    return Learning(
        doubts=(hypot(0.007, curve.creep), slope, 2 * slope, 0.015),
        noise=0.06,
        creep=max(0.002, curve.creep / 2),
        least_tolerance=0.03,
        leash=max(0.06, WANDERS_ALLOWED * curve.creep),
    )


class Meter(Struct, array_like=True, gc=False):
    curve: FlowCurve | None = None  # only with no profile: assumed, through the first reading
    learned: Correction | None = None
    recent: Correction | None = None  # `learned` as it was, waiting to become the reference
    reference: Correction | None = None
    recent_age: float = 0.0
    disc: float = 0.0  # the opening behind the backlash
    lagged: float | None = None  # log soft flow, as a damped meter would show it
    last_error: float = 0.0
    noise: float = 0.0  # the mean change of error from one reading to the next
    readings: int = 0
    doubt: float = 0.0  # of the reference, at the last block
    spikes: int = 0
    strikes: int = 0  # blocks in a row beyond tolerance
    verdict: Fault | None = None
    gauged: bool = True  # the line has a pressure gauge
    # Sums over the block in hand.
    seconds: float = 0.0
    count: int = 0
    opening: float = 0.0
    pressure: float = 0.0
    error: float = 0.0
    motion: float = 0.0

    def drop_block(self) -> None:
        self.seconds = self.opening = self.pressure = self.error = self.motion = 0.0
        self.count = 0

    def rest(self) -> None:
        """The line is idle, or was not seen for a while."""
        self.lagged = None
        self.spikes = self.strikes = 0
        self.drop_block()


class Line:
    """One stove's gas or air line. Holds nothing that changes: that is in a `Meter`."""

    def __init__(
        self, name: str, curve: FlowCurve | None, backlash: float, least_pressure: float
    ) -> None:
        self.signals = (f"{name}_valve", f"{name}_pressure", f"{name}_flow")
        self.curve = curve
        self.slack = backlash / 2
        self.learning = _learning_for(curve)
        self.least_pressure = least_pressure

    def read(
        self,
        meter: Meter,
        valve: float,
        pressure: float | None,
        flow: float | None,
        seconds: float,
        trusted: bool,
    ) -> tuple[float | None, Fault | None, bool]:
        """The soft flow, the meter's fault, and whether the meter was put to the test.

        `pressure` is None on a line with no gauge. `flow` is None when it is not to be judged.
        """
        if valve <= VALVE_OPEN:
            meter.rest()
            return (0.0 if self.curve or meter.curve else None), None, False
        curve = self.curve or meter.curve or self._assume(meter, valve, pressure, flow)
        if curve is None:
            dead = flow is not None and self._should_flow(valve, pressure)
            return None, Fault.DEAD if dead else None, dead
        meter.gauged = pressure is not None
        meter.disc = follow(meter.disc, valve, self.slack)
        knots, log_valve = curve.log_valves, log(meter.disc)
        opening = log_valve - (knots[0] + knots[-1]) / 2
        head = 0.0 if pressure is None else log(max(pressure, LEAST_PRESSURE) / curve.pressure)
        log_flow = along(knots, curve.log_flows, log_valve) + curve.pressure_power * head
        lagged = log_flow if meter.lagged is None else meter.lagged
        motion = log_flow - lagged
        meter.lagged = lagged + motion * seconds / (METER_LAG_SECONDS + seconds)
        correction = 0.0
        if meter.learned:
            level, slope, bend, lift = meter.learned.weights
            correction = level + (slope + bend * opening) * opening + lift * head
        soft = exp(log_flow + correction)
        known = self.curve or (meter.reference and meter.doubt < KNOWN_WELL)
        offered = soft if known else None
        if flow is None or valve < LEAST_VALVE or exp(head) < LEAST_PRESSURE_SHARE:
            return offered, None, False
        if flow < GAS_FLOWING:
            return offered, self._wild(meter, Fault.DEAD), True
        error = log(flow / soft)
        if abs(error) > LEAST_SPIKE and self._is_spike(meter, curve, error, opening, head, motion):
            lasting = Fault.READS_HIGH if error > 0 else Fault.READS_LOW
            return offered, self._wild(meter, lasting), True
        self._add_to_block(meter, error + correction, opening, head, motion, seconds)
        if meter.seconds >= BLOCK_SECONDS:
            self._close_block(meter, curve, trusted)
        return offered, meter.verdict, True

    def _should_flow(self, valve: float, pressure: float | None) -> bool:
        return valve >= LEAST_VALVE and (pressure is None or pressure > self.least_pressure)

    def _assume(
        self, meter: Meter, valve: float, pressure: float | None, flow: float | None
    ) -> FlowCurve | None:
        if flow is not None and flow >= GAS_FLOWING and self._should_flow(valve, pressure):
            meter.curve = FlowCurve.typical(valve, pressure or 1.0, flow)
        return meter.curve

    def _is_spike(
        self,
        meter: Meter,
        curve: FlowCurve,
        error: float,
        opening: float,
        head: float,
        motion: float,
    ) -> bool:
        known = meter.learned or Correction.unknown(self.learning.doubts)
        allowed = hypot(
            max(LEAST_SPIKE, SPIKE_NOISES * max(meter.noise, curve.noise)),
            DOUBTS_ALLOWED * known.doubt(_terms(opening, head)),
            WANDERS_ALLOWED * curve.wander,
        )
        return abs(error) > allowed + 2 * abs(motion) + _reach_error(meter, curve, opening, head)

    def _wild(self, meter: Meter, lasting: Fault) -> Fault:
        meter.spikes += 1
        return lasting if meter.spikes > SPIKES_IN_A_ROW else Fault.SPIKING

    def _add_to_block(
        self, meter: Meter, error: float, opening: float, head: float, motion: float, seconds: float
    ) -> None:
        if meter.count:
            meter.readings = min(meter.readings + 1, NOISE_MEMORY)
            meter.noise += (abs(error - meter.last_error) - meter.noise) / meter.readings
        meter.last_error, meter.spikes = error, 0
        meter.seconds += seconds
        meter.count += 1
        meter.opening += opening
        meter.pressure += head
        meter.error += error
        meter.motion += motion

    def _close_block(self, meter: Meter, curve: FlowCurve, trusted: bool) -> None:
        count, seconds, learning = meter.count, meter.seconds, self.learning
        opening, head = meter.opening / count, meter.pressure / count
        seen, motion = meter.error / count, abs(meter.motion / count)
        meter.drop_block()
        terms = _terms(opening, head)
        reference = meter.reference or Correction.unknown(learning.doubts)
        meter.doubt = reference.doubt(terms)
        wander = max(sqrt(max(curve.wander**2 - curve.creep**2, 0.0)), meter.noise / sqrt(count))
        tolerance = max(learning.least_tolerance, WANDERS_ALLOWED * wander)
        tolerance = hypot(tolerance, DOUBTS_ALLOWED * meter.doubt, DOUBTS_ALLOWED * curve.creep)
        unsure = hypot(motion, _reach_error(meter, curve, opening, head))
        overreach = max(abs(reference.weights[0]) - learning.leash, 0.0)
        error = seen - reference.at(terms) + copysign(overreach, reference.weights[0])
        if abs(error) > hypot(tolerance, unsure):
            meter.strikes += 1
            if meter.strikes >= BLOCKS_TO_CONVICT:
                meter.verdict = Fault.READS_HIGH if error > 0 else Fault.READS_LOW
                meter.learned = meter.recent = meter.reference
            return
        meter.strikes = 0
        if abs(error) < tolerance / 2:
            meter.verdict = None
        if trusted and meter.verdict is None:
            creep = learning.creep * sqrt(seconds / 3600)
            known = meter.learned or reference
            meter.learned = known.learn(terms, seen, hypot(learning.noise, unsure), creep)
            _age_reference(meter, seconds)


def _age_reference(meter: Meter, seconds: float) -> None:
    meter.recent_age += seconds
    if meter.recent is None or meter.recent_age >= REFERENCE_SECONDS:
        meter.reference, meter.recent = meter.recent or meter.learned, meter.learned
        meter.recent_age = 0.0


def _terms(opening: float, head: float) -> Terms:
    return (1.0, opening, opening * opening, head)


def _reach_error(meter: Meter, curve: FlowCurve, opening: float, head: float) -> float:
    beyond = abs(opening) - (curve.log_valves[-1] - curve.log_valves[0]) / 2
    of_pressure = PRESSURE_REACH_ERROR * head * head if meter.gauged else NO_GAUGE_ERROR
    return hypot(VALVE_REACH_ERROR * max(beyond, 0.0), of_pressure)
