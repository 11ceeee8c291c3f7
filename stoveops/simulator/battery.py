"""A simulated battery of stoves, with the PLC that sequences it."""

import math
from datetime import UTC, datetime, timedelta

import numpy as np

from stoveops.process.advice import Valves
from stoveops.process.combustion import AIR_A, AIR_B, SECONDS_PER_HOUR, air_heat, temperature
from stoveops.process.samples import clean_reading
from stoveops.process.signals import Phase, Reading, Sample
from stoveops.process.trial import Truth
from stoveops.simulator.chance import normals
from stoveops.simulator.design import Design
from stoveops.simulator.faults import ActiveFault, Fault, FaultKind, complete
from stoveops.simulator.instruments import Transmitters
from stoveops.simulator.sequence import Sequence
from stoveops.simulator.stove import Stove
from stoveops.simulator.supply import Supply
from stoveops.simulator.warm_start import warm_bricks

START = datetime(2026, 1, 1, 0, 20, tzinfo=UTC)
RELIGHT_MARGIN = 1.5  # times the trip pressure, which the main must regain
PURGE_SECONDS = 120.0  # and hold for this long before the PLC lights off again
STOPPED_PRESSURE = 0.3  # share of the gas pressure that the holder keeps up in a furnace stop


class SimulatedBattery:
    """It starts warm, with its stoves wherever the timetable has them at `start`.

    `ahead` puts the timetable that many seconds forward.
    """

    def __init__(
        self, design: Design, seed: int = 0, start: datetime = START, ahead: float = 0.0
    ) -> None:
        self.design, self.site = design, design.site
        self.time = start.astimezone(UTC)  # of the latest sample
        self._seconds = self.site.battery.sample_seconds
        self.period, self._zone = timedelta(seconds=self._seconds), self.site.zone
        self._now = start.timestamp()
        works, operators, noise, self._luck = np.random.default_rng(seed).spawn(4)
        self._noise = normals(noise)
        self.supply = Supply(design, self._seconds, normals(works))
        self._sequence = Sequence(
            self.site.battery, self._now + ahead, design.blow_spread, normals(operators)
        )
        self.stoves = {name: self._build(name) for name in self.site.battery.stoves}
        self._faults: list[ActiveFault] = []
        self._purge = 0.0  # seconds still to wait after a gas trip
        self.set_point = self.site.battery.blast_set_point  # the mixer's; None is no mixer
        self._blast_temp: float | None = None
        self._blast_shown: float | None = None
        self._blast_gain = 1 - math.exp(-self._seconds / design.instruments.temp_lag_seconds)
        self._blast_heat = 0.0
        self._fire(1.0)
        self._transmitters = [Transmitters(design, s, self._noise) for s in self.stoves.values()]

    def _build(self, name: str) -> Stove:
        index = self.site.battery.stoves.index(name)
        build, position = self.design.stoves[index], self._sequence.position(index)
        bricks = warm_bricks(self.design, build, self._sequence, position)
        stove = Stove(name, self.design, build, bricks, self._noise)
        stove.start_in(self._sequence.phase_at(position), position - self._sequence.light_off)
        return stove

    def step(self) -> Sample:
        """Advance by one sample period. Impossible values come back blanked and named as bad."""
        sample = self.step_raw()
        if self._faults:
            sample.readings = [clean_reading(reading) for reading in sample.readings]
        return sample

    def step_raw(self) -> Sample:
        """As `step`, but as the PLC's registers hold it: an open thermocouple reads 0.0."""
        self.time += self.period
        self._now += self._seconds
        pressure, strength, stopped = self._upsets() if self._faults else (1.0, 1.0, False)
        self.supply.step(self._now, strength)
        self._run_sequence(stopped)
        self._fire(pressure * self.supply.hunting(self._now))
        self._blow()
        blast_temp = self._read_blast()
        readings = [transmitter.read(self.supply, blast_temp) for transmitter in self._transmitters]
        if self._faults:
            self._corrupt(readings)
        return Sample(self.time.astimezone(self._zone), readings)

    def move(self, stove: str, valves: Valves) -> bool:
        """Send the valves to these positions. The PLC refuses unless the stove is on gas."""
        burner = self.stoves[stove]
        if burner.phase is not Phase.ON_GAS:
            return False
        for valve, target in ((burner.gas_valve, valves.gas), (burner.air_valve, valves.air)):
            if target is not None and math.isfinite(target):
                valve.target = min(max(float(target), 0.0), 100.0)
        return True

    def preset_firing(self, rate: float) -> None:
        """Have the PLC light every stove off at this share of its design flows."""
        for stove in self.stoves.values():
            for valve in (stove.gas_valve, stove.air_valve):
                valve.preset_share(rate)
                if stove.phase is Phase.ON_GAS:
                    valve.force(valve.preset)

    def change_over_in(self, seconds: float) -> None:
        """End the present blow at that time, as an operator who takes advice would."""
        self._sequence.end_blow_in(seconds)

    def truth(self) -> Truth:
        firing = {
            name: stove.firing(self.supply)
            for name, stove in self.stoves.items()
            if stove.phase is Phase.ON_GAS
        }
        return Truth(firing, self._blast_temp, self._blast_heat)

    @property
    def faults(self) -> list[Fault]:
        return [active.fault for active in self._faults]

    def inject(self, fault: Fault) -> None:
        """Start a fault, in place of any of its kind on the same stove and signal."""
        self.clear(fault)
        self._faults.append(ActiveFault(complete(fault, self.site.battery.stoves)))

    def clear(self, fault: Fault | None = None) -> None:
        """End the fault of this kind, stove and signal, or else all of them."""
        ended = fault and _identity(complete(fault, self.site.battery.stoves))
        self._faults = [a for a in self._faults if ended and _identity(a.fault) != ended]
        self._stick_valves()

    def _upsets(self) -> tuple[float, float, bool]:
        """Age the faults. Gives factors on gas pressure and strength, and whether to stop."""
        for active in self._faults:
            active.age += self._seconds
        self._faults = [active for active in self._faults if not active.expired]
        self._stick_valves()
        pressure, strength, stopped = 1.0, 1.0, False
        for active in self._faults:
            match active.fault.kind:
                case FaultKind.PRESSURE_DIP:
                    pressure *= 1 - active.size
                case FaultKind.LEAN_GAS:
                    strength *= 1 - active.size
                case FaultKind.FURNACE_STOP:
                    pressure, stopped = pressure * STOPPED_PRESSURE, True
        return pressure, strength, stopped

    def _stick_valves(self) -> None:
        for stove in self.stoves.values():
            stove.gas_valve.stiction = stove.air_valve.stiction = 0.0
        for active in self._faults:
            if active.fault.kind is FaultKind.STICKING_VALVE:
                for stove in self.stoves.values():
                    if active.strikes(stove.name):
                        getattr(stove, str(active.fault.signal)).stiction = active.size

    def _corrupt(self, readings: list[Reading]) -> None:
        for active in self._faults:
            for reading in readings:
                if active.strikes(reading.stove):
                    active.corrupt(reading, self._luck.random())

    def _run_sequence(self, stopped: bool) -> None:
        sequence, trip = self._sequence, self.design.trip_pressure
        if self.supply.gas.pressure < (RELIGHT_MARGIN * trip if self._purge > 0 else trip):
            self._purge = PURGE_SECONDS
        elif self._purge > 0:
            self._purge -= self._seconds
        if not stopped:
            sequence.advance(self._seconds)
        for index, stove in enumerate(self.stoves.values()):
            phase = sequence.phase_at(sequence.position(index))
            if stopped or (self._purge > 0 and phase is Phase.ON_GAS):
                phase = Phase.BOTTLED
            if phase is not stove.phase:
                stove.enter(phase)

    def _fire(self, pressure_factor: float) -> None:
        gas = air = 0.0
        for stove in self.stoves.values():
            stove.gas_valve.step()
            stove.air_valve.step()
            gas += stove.gas_valve.conductance
            air += stove.air_valve.conductance
        gas_root, air_root = self.supply.gas.step(gas, pressure_factor), self.supply.air.step(air)
        for stove in self.stoves.values():
            stove.fire(self.supply, gas_root, air_root)

    def _blow(self) -> None:
        """Share the blast between the stoves on blast, and mix it down to the set point."""
        blowing = [stove for stove in self.stoves.values() if stove.phase is Phase.ON_BLAST]
        self._blast_temp, self._blast_heat = None, 0.0
        if not blowing:
            return
        cold, gained = air_heat(self.design.cold_blast_temp), 0.0
        for stove in blowing:
            share = stove.bricks.mixer_share(self.set_point) / len(blowing)
            gained += share * (air_heat(stove.bricks.outlet_temp) - cold)
            stove.blast_flow = self.supply.blast_flow / len(blowing)
            stove.bricks.blow(share * self.supply.blast_flow, self._seconds)
        self._blast_temp = temperature(cold + gained, AIR_A, AIR_B)
        self._blast_heat = gained * self.supply.blast_flow / SECONDS_PER_HOUR

    def _read_blast(self) -> float | None:
        noise = self.design.instruments.temp_noise * self._noise()
        if self._blast_temp is None:
            return None
        shown = self._blast_shown or self._blast_temp
        self._blast_shown = shown + (self._blast_temp - shown) * self._blast_gain
        return round(10 * (self._blast_shown + noise)) / 10


def _identity(fault: Fault) -> tuple[FaultKind, str | None, str | None]:
    return fault.kind, fault.stove, fault.signal
