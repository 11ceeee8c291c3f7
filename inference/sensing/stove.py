"""All the checks of one stove's reading, in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp

from msgspec import Struct
from msgspec.structs import replace

from inference.profile.traits import StoveProfile
from inference.sensing.faults import REASONS, Fault, note_fault, note_good
from inference.sensing.gauges import gauge_is_astray
from inference.sensing.memory import StoveMemory
from inference.sensing.meters import Line, Meter
from inference.sensing.rules import IDLE_PRESSURE, TEMPERATURES, WATCHED, stove_rules
from inference.sensing.valves import follow_valve
from inference.sensing.watch import Watch, watch_signal
from stoveops.process.advice import Phrase, Valves
from stoveops.process.signals import Phase, Reading
from stoveops.process.site import Site

SEQUENCE_SECONDS = 180.0  # after a change of phase, the PLC moves valves and temperatures leap
COLD_MARGIN = 20.0  # °C; in a cold stove, dome and waste gas read alike
TERMINAL_TEMPERATURE, WORKING_DOME = 45.0, 900.0  # °C


class Checked(Struct):
    """One stove's reading, as far as it can be trusted."""

    reading: Reading  # distrusted and wild values are None; a stuck valve keeps its position
    suspect: dict[str, Phrase]  # distrusted signals, and why
    soft_gas_flow: float | None = None  # on gas, while valve and pressure are trusted
    soft_air_flow: float | None = None
    usual_ratio: float | None = None  # the profile's, on the scale of the flows given here


@dataclass(slots=True)
class _Test:
    """One reading on its way through the checks."""

    stove: StoveMemory
    reading: Reading
    battery: Sequence[Reading]
    seconds: float  # that the reading stands for
    age: float  # of the phase
    faults: dict[str, Fault | None]  # of each signal that has been put to the test


class StoveSensors:
    def __init__(self, site: Site, profile: StoveProfile | None) -> None:
        self.profile = profile
        self.limits = site.limits
        self.sample_seconds = site.battery.sample_seconds
        self.gap_seconds = site.gap_seconds
        self.rules = stove_rules(self.sample_seconds, profile)
        self.expected = frozenset(profile.signals if profile and not profile.transferred else ())
        least_gas = max(site.limits.gas_pressure_min, IDLE_PRESSURE)
        if profile:
            self.gas = Line("gas", profile.gas, profile.gas_valve.backlash, least_gas)
            self.air = Line("air", profile.air, profile.air_valve.backlash, IDLE_PRESSURE)
            self.valve_noise = max(profile.gas_valve.noise, profile.air_valve.noise)
            self.basis = sum(profile.gas.log_flows + profile.air.log_flows)
        else:
            self.gas = Line("gas", None, 0.0, least_gas)
            self.air = Line("air", None, 0.0, IDLE_PRESSURE)
            self.valve_noise = self.basis = 0.0

    def begin(self, before: StoveMemory | None, now: float, phase: Phase | None) -> StoveMemory:
        """The memory for a new stove, or a new profile. Doubts outlast a change of profile."""
        if before:
            return replace(before, basis=self.basis, gas=Meter(), air=Meter())
        return StoveMemory(now - self.sample_seconds, phase, now, self.basis)

    def check(
        self,
        stove: StoveMemory,
        now: float,
        reading: Reading,
        written: Valves,
        battery: Sequence[Reading],
    ) -> Checked:
        seconds = self._advance(stove, now, reading.phase)
        test = _Test(stove, reading, battery, seconds, now - stove.phase_began, {})
        self._watch_signals(test)
        self._watch_valves(test, written)
        checked = Checked(reading, {})
        if reading.phase is Phase.ON_GAS:
            checked.soft_gas_flow = self._read_line(test, self.gas, stove.gas)
            checked.soft_air_flow = self._read_line(test, self.air, stove.air)
            checked.usual_ratio = self._usual_ratio(stove)
        if stove.doubts or any(test.faults.values()):
            _settle(test, checked)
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
                if not stove.distrusts(name) and (gap or name not in TEMPERATURES):
                    watch.lose_track()
        return self.sample_seconds if gap else seconds

    def _watch_signals(self, test: _Test) -> None:
        reading, faults, watches = test.reading, test.faults, test.stove.watches
        steady = test.age >= SEQUENCE_SECONDS
        for name in WATCHED.get(reading.phase, TEMPERATURES):
            value = getattr(reading, name)
            if value is not None:
                watch = watches.get(name) or watches.setdefault(name, Watch())
                faults[name] = watch_signal(watch, self.rules[name], value, test.seconds, steady)
                continue
            if name in watches:
                watches[name].unseen += test.seconds
            self._note_absence(test, name, seen_before=name in watches)
        dome, waste_gas = reading.dome_temp, reading.waste_gas_temp
        # A shorted thermocouple reads the temperature of its terminals.
        if dome is not None and waste_gas is not None:
            if dome + COLD_MARGIN < waste_gas < self.limits.waste_gas_max:
                faults["dome_temp"] = Fault.COLD
            elif waste_gas < TERMINAL_TEMPERATURE and dome > WORKING_DOME:
                faults["waste_gas_temp"] = Fault.COLD

    def _watch_valves(self, test: _Test, written: Valves) -> None:
        reading, steering, now = test.reading, test.stove.steering, test.stove.time
        burning = reading.phase is Phase.ON_GAS
        ours = burning and test.age >= SEQUENCE_SECONDS
        for name, valve, position, sent in (
            ("gas_valve", steering.gas, reading.gas_valve, written.gas),
            ("air_valve", steering.air, reading.air_valve, written.air),
        ):
            if position is not None:
                if sent is not None or position != valve.resting_at:
                    follow_valve(steering, valve, position, sent, self.valve_noise, now, ours)
                test.faults[name] = Fault.STUCK if valve.stuck else None
            elif burning:
                self._note_absence(test, name, seen_before=valve.resting_at is not None)

    def _note_absence(self, test: _Test, name: str, seen_before: bool) -> None:
        """A signal that the plant never had is no fault."""
        if name in test.reading.bad:
            test.faults[name] = Fault.IMPOSSIBLE
        elif seen_before or name in self.expected:
            test.faults[name] = Fault.MISSING

    def _read_line(self, test: _Test, line: Line, meter: Meter) -> float | None:
        """The line's soft flow. Adds what it shows of the meter and the gauge to the faults."""
        stove, reading, faults = test.stove, test.reading, test.faults
        valve_name, gauge, flow_name = line.signals
        valve, pressure = getattr(reading, valve_name), getattr(reading, gauge)
        soft, fault, tested = None, None, False
        doubted = {name for name in line.signals if stove.distrusts(name)} if stove.doubts else ()
        if valve is not None and not faults.get(gauge):
            judged = test.age >= self.limits.light_off_seconds and not faults.get(flow_name)
            flow = getattr(reading, flow_name) if judged else None
            soft, fault, tested = line.read(meter, valve, pressure, flow, test.seconds, not doubted)
            starved = pressure is not None and pressure < line.least_pressure / 2
            if (fault or starved) and flow is not None and soft is not None:
                still_astray = (
                    fault and gauge in doubted and stove.doubts[gauge].fault is Fault.ASTRAY
                )
                if still_astray or gauge_is_astray(gauge, reading, test.battery, flow, soft):
                    faults[gauge], fault = Fault.ASTRAY, None
            if tested:
                faults[flow_name] = fault
        if not tested and flow_name in doubted and not faults.get(flow_name):
            faults.pop(flow_name, None)  # untested, it earns no trust back
        return None if gauge in doubted or faults.get(gauge) else soft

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


def _settle(test: _Test, checked: Checked) -> None:
    """Bring the doubts up to date, and blank what they or this sample's faults rule out."""
    doubts = test.stove.doubts
    for name, fault in test.faults.items():
        if fault:
            note_fault(doubts, name, fault)
        elif name in doubts:
            note_good(doubts, name, test.seconds)
    distrusted = {name: doubt.fault for name, doubt in doubts.items() if doubt.distrusted}
    checked.suspect = {name: REASONS[fault] for name, fault in distrusted.items()}
    ruled_out = test.faults | distrusted
    if blanks := [name for name, fault in ruled_out.items() if fault and fault is not Fault.STUCK]:
        checked.reading = replace(checked.reading, **dict.fromkeys(blanks))
