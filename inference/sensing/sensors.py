"""Check each reading, and pass on only what can be trusted."""

from collections.abc import Iterable, Mapping
from math import exp, inf

from msgspec import Struct
from msgspec.structs import replace

from inference.profile.traits import BLAST_SIGNALS, Profile, StoveProfile
from inference.sensing.faults import REASONS, Fault, note_fault, note_good
from inference.sensing.memory import SensorMemory, StoveMemory
from inference.sensing.meters import Line, Meter
from inference.sensing.valves import follow_valve
from inference.sensing.watch import Rules, Watch, watch_signal
from stoveops.process.advice import HOLD, Phrase, Valves
from stoveops.process.phases import BLAST_FLOWING, GAS_FLOWING
from stoveops.process.signals import Phase, Reading
from stoveops.process.site import Site

TEMPERATURES = ("dome_temp", "waste_gas_temp")
BURNER_SIGNALS = ("gas_pressure", "air_pressure", "gas_flow", "air_flow")
WATCHED = {
    Phase.ON_GAS: (*TEMPERATURES, *BURNER_SIGNALS),
    Phase.ON_BLAST: (*TEMPERATURES, *BLAST_SIGNALS),
}
SEQUENCE_SECONDS = 180.0  # after a change of phase, the PLC moves valves and temperatures leap
IDLE_PRESSURE = 0.5  # kPa
SLOW_SENSOR_SECONDS = 7200.0  # healthy slow sensors have been seen unchanged for over an hour
# Per signal: the least spike, the fastest true change a second, the rest allowed to a smooth
# signal, and the value under which it is idle. Flow spikes are found against the soft meter.
KINDS = {
    "dome_temp": (15.0, 3.0, SLOW_SENSOR_SECONDS, -inf),
    "waste_gas_temp": (15.0, 3.0, SLOW_SENSOR_SECONDS, -inf),
    "blast_temp": (25.0, inf, inf, -inf),
    "outlet_temp": (25.0, inf, inf, -inf),
    "gas_pressure": (1.0, inf, inf, IDLE_PRESSURE),
    "air_pressure": (1.0, inf, inf, IDLE_PRESSURE),
    "gas_flow": (inf, inf, inf, GAS_FLOWING),
    "air_flow": (inf, inf, inf, GAS_FLOWING),
    "blast_flow": (BLAST_FLOWING, inf, inf, BLAST_FLOWING),
}


class Checked(Struct):
    """One stove's reading, as far as it can be trusted."""

    reading: Reading  # distrusted and wild values are None; a stuck valve keeps its position
    suspect: dict[str, Phrase]  # distrusted signals, and why
    soft_gas_flow: float | None = None  # on gas, while valve and pressure are trusted
    soft_air_flow: float | None = None
    usual_ratio: float | None = None  # the profile's, on the scale of the flows given here


class Sensors:
    """The checks for one battery. With no profile they learn the plant as they go."""

    def __init__(self, site: Site, profile: Profile | None = None) -> None:
        stoves = profile.stoves if profile else {}
        self._stoves = {name: _StoveSensors(site, stoves.get(name)) for name in site.battery.stoves}

    def check(
        self,
        memory: SensorMemory,
        now: float,
        readings: Iterable[Reading],
        written: Mapping[str, Valves] | None = None,
    ) -> dict[str, Checked]:
        """Updates `memory` in place. `written` is what was sent to the valves since last time."""
        checked = {}
        for reading in readings:
            name = reading.stove
            sensors = self._stoves[name]
            stove = memory.stoves.get(name)
            if stove is None or stove.basis != sensors.basis:
                stove = memory.stoves[name] = sensors.begin(stove, now, reading.phase)
            valves = written.get(name, HOLD) if written else HOLD
            checked[name] = sensors.check(stove, now, reading, valves)
        return checked


class _StoveSensors:
    def __init__(self, site: Site, profile: StoveProfile | None) -> None:
        self.profile = profile
        self.sample_seconds = site.battery.sample_seconds
        self.gap_seconds = site.gap_seconds
        self.light_off_seconds = site.limits.light_off_seconds
        self.hottest_flue = site.limits.waste_gas_max
        known = profile.signals if profile else {}
        self.expected = frozenset(known if profile and not profile.transferred else ())
        self.rules = {
            name: Rules(
                spike,
                self.sample_seconds,
                fastest,
                quiet,
                known[name].still_seconds if name in known else 0.0,
                idle,
            )
            for name, (spike, fastest, quiet, idle) in KINDS.items()
        }
        least_gas = max(site.limits.gas_pressure_min, IDLE_PRESSURE)
        if profile:
            self.gas = Line(profile.gas, profile.gas_valve.backlash, least_gas)
            self.air = Line(profile.air, profile.air_valve.backlash, IDLE_PRESSURE)
            self.valve_noise = max(profile.gas_valve.noise, profile.air_valve.noise)
            self.basis = sum(profile.gas.log_flows + profile.air.log_flows)
        else:
            self.gas, self.air = Line(None, 0.0, least_gas), Line(None, 0.0, IDLE_PRESSURE)
            self.valve_noise = self.basis = 0.0

    def begin(self, before: StoveMemory | None, now: float, phase: Phase | None) -> StoveMemory:
        """The memory for a new stove, or a new profile. Doubts outlast a change of profile."""
        if before:
            return replace(before, basis=self.basis, gas=Meter(), air=Meter())
        return StoveMemory(now - self.sample_seconds, phase, now, self.basis)

    def check(self, stove: StoveMemory, now: float, reading: Reading, written: Valves) -> Checked:
        seconds = self._advance(stove, now, reading.phase)
        age = now - stove.phase_began
        faults = self._watch_signals(stove, reading, seconds, age >= SEQUENCE_SECONDS)
        self._watch_valves(stove, now, reading, written, faults)
        checked = Checked(reading, {})
        if reading.phase is Phase.ON_GAS:
            lit = age >= self.light_off_seconds
            checked.soft_gas_flow = self._meter(
                self.gas, stove.gas, _GAS, stove, reading, seconds, lit, faults
            )
            checked.soft_air_flow = self._meter(
                self.air, stove.air, _AIR, stove, reading, seconds, lit, faults
            )
            checked.usual_ratio = self._usual_ratio(stove)
        if stove.doubts or any(faults.values()):
            _settle(stove, checked, faults, seconds)
        return checked

    def _advance(self, stove: StoveMemory, now: float, phase: Phase | None) -> float:
        """The seconds that this reading stands for. Nothing is assumed across a gap."""
        seconds, stove.time = now - stove.time, now
        gap = not 0 <= seconds <= self.gap_seconds
        if gap or (phase and phase is not stove.phase):
            stove.phase, stove.phase_began = phase, now
            stove.gas.rest()
            stove.air.rest()
            for name, watch in stove.watches.items():
                if gap or (name not in TEMPERATURES and name not in stove.doubts):
                    watch.last, watch.still, watch.away = None, 0.0, 0.0
        return self.sample_seconds if gap else seconds

    def _watch_signals(
        self, stove: StoveMemory, reading: Reading, seconds: float, steady: bool
    ) -> dict[str, Fault | None]:
        """Each signal that was put to the test, with its fault."""
        faults: dict[str, Fault | None] = {}
        watches = stove.watches
        for name in WATCHED.get(reading.phase, TEMPERATURES):  # type: ignore[arg-type]
            value = getattr(reading, name)
            if value is not None:
                watch = watches.get(name) or watches.setdefault(name, Watch())
                faults[name] = watch_signal(watch, self.rules[name], value, seconds, steady)
            elif name in reading.bad:
                faults[name] = Fault.IMPOSSIBLE
            elif name in watches or name in self.expected:
                faults[name] = Fault.MISSING
        dome, waste_gas = reading.dome_temp, reading.waste_gas_temp
        if dome is not None and waste_gas is not None and dome < waste_gas < self.hottest_flue:
            faults["dome_temp"] = Fault.COLD
        return faults

    def _watch_valves(
        self,
        stove: StoveMemory,
        now: float,
        reading: Reading,
        written: Valves,
        faults: dict[str, Fault | None],
    ) -> None:
        steering, burning = stove.steering, reading.phase is Phase.ON_GAS
        ours = burning and now - stove.phase_began >= SEQUENCE_SECONDS
        for name, valve, position, sent in (
            ("gas_valve", steering.gas, reading.gas_valve, written.gas),
            ("air_valve", steering.air, reading.air_valve, written.air),
        ):
            if position is not None:
                if sent is not None or position != valve.resting_at:
                    follow_valve(steering, valve, position, sent, self.valve_noise, now, ours)
                faults[name] = Fault.STUCK if valve.stuck else None
            elif burning and name in reading.bad:
                faults[name] = Fault.IMPOSSIBLE
            elif burning and (valve.resting_at is not None or name in self.expected):
                faults[name] = Fault.MISSING

    def _meter(
        self,
        line: Line,
        meter: Meter,
        names: tuple[str, str, str],
        stove: StoveMemory,
        reading: Reading,
        seconds: float,
        lit: bool,
        faults: dict[str, Fault | None],
    ) -> float | None:
        """The line's soft flow. Adds what it shows of the real meter to `faults`."""
        valve_name, pressure_name, flow_name = names
        valve, doubts = getattr(reading, valve_name), stove.doubts
        soft, tested = None, False
        if valve is not None and not faults.get(pressure_name) and not _out(stove, pressure_name):
            flow = getattr(reading, flow_name) if lit and not faults.get(flow_name) else None
            trusted = not doubts or not (_out(stove, flow_name) or _out(stove, valve_name))
            pressure = getattr(reading, pressure_name)
            soft, fault, tested = line.read(meter, valve, pressure, flow, seconds, trusted)
            if tested:
                faults[flow_name] = fault
        if not tested and flow_name in doubts and not faults.get(flow_name):
            faults.pop(flow_name, None)  # untested, it earns no trust back
        return soft

    def _usual_ratio(self, stove: StoveMemory) -> float | None:
        if not self.profile:
            return None
        ratio = self.profile.usual_ratio
        # A curve that no meter had confirmed is rescaled by the first meter that it meets.
        if stove.air.learned and not self.profile.air.metered:
            ratio *= exp(stove.air.learned.weights[0])
        if stove.gas.learned and not self.profile.gas.metered:
            ratio /= exp(stove.gas.learned.weights[0])
        return ratio


_GAS = ("gas_valve", "gas_pressure", "gas_flow")
_AIR = ("air_valve", "air_pressure", "air_flow")


def _out(stove: StoveMemory, signal: str) -> bool:
    doubt = stove.doubts.get(signal)
    return doubt is not None and doubt.distrusted


def _settle(
    stove: StoveMemory, checked: Checked, faults: dict[str, Fault | None], seconds: float
) -> None:
    """Bring the doubts up to date, and blank what they or this sample's faults rule out."""
    blanks = []
    for name, fault in faults.items():
        if fault:
            note_fault(stove.doubts, name, fault)
            if fault is not Fault.STUCK:
                blanks.append(name)
        elif name in stove.doubts:
            note_good(stove.doubts, name, seconds)
    for name, doubt in stove.doubts.items():
        if doubt.distrusted:
            checked.suspect[name] = REASONS[doubt.fault]
            if doubt.fault is not Fault.STUCK:
                blanks.append(name)
    if blanks:
        checked.reading = replace(checked.reading, **dict.fromkeys(blanks))
