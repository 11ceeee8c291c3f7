"""One simulated stove as it really is: valves, flame and bricks."""

from stoveops.process.combustion import SECONDS_PER_HOUR, Flame, burn, flue_oxygen
from stoveops.process.signals import Phase
from stoveops.process.trial import Firing
from stoveops.simulator.actuator import Actuator
from stoveops.simulator.bricks import Bricks
from stoveops.simulator.chance import Normal, Wanderer
from stoveops.simulator.design import Design, StoveDesign
from stoveops.simulator.supply import Supply


class Stove:
    def __init__(
        self, name: str, design: Design, build: StoveDesign, bricks: Bricks, normal: Normal
    ) -> None:
        self.name, self.build, self.bricks = name, build, bricks
        self._seconds = seconds = design.site.battery.sample_seconds
        self._design_gas = design.gas_flow
        self._design_air = design.gas_flow * design.best_ratio
        gas_flow, air_flow = self._design_gas * build.gas_valve, self._design_air * build.air_valve
        self.gas_valve = Actuator(design.gas_valve, gas_flow, design.gas_header.pressure, seconds)
        self.air_valve = Actuator(design.air_valve, air_flow, design.air_header.pressure, seconds)
        self.phase = Phase.BOTTLED
        self.burn_seconds = 0.0
        self.gas_flow = self.air_flow = self.blast_flow = 0.0
        self.flame: Flame | None = None
        self._quirks, self._instruments = design.quirks, design.instruments
        self._fouling = Wanderer(design.quirks.fouling, seconds, normal)

    def enter(self, phase: Phase) -> None:
        """The PLC lights off to its presets, and shuts the valves for every other phase."""
        self.phase, self.burn_seconds, self.blast_flow = phase, 0.0, 0.0
        for valve in (self.gas_valve, self.air_valve):
            valve.force(valve.preset if phase is Phase.ON_GAS else 0.0)

    def start_in(self, phase: Phase, burn_seconds: float) -> None:
        self.enter(phase)
        self.burn_seconds = burn_seconds
        for valve in (self.gas_valve, self.air_valve):
            valve.place(valve.target)

    def fire(self, supply: Supply, gas_root: float, air_root: float) -> None:
        """Burn what the valves pass at these roots of the header pressures."""
        seconds, fuel = self._seconds, supply.fuel
        self.burn_seconds += seconds
        air = self.air_flow = self.air_valve.conductance * air_root
        gas = self.gas_valve.conductance * gas_root
        if self._quirks.back_pressure:
            gas *= 1 - self._quirks.back_pressure * (air / self._design_air - 1)
        if self._quirks.fouling.spread:
            gas *= self._fouling.step()
        self.gas_flow = gas
        self.flame = flame = burn(fuel, gas, air) if gas and air else None
        if flame:
            self.bricks.fire(flame, seconds)
        elif self.phase is not Phase.ON_BLAST:
            self.bricks.rest(seconds)

    @property
    def dome_temp(self) -> float:
        """What a thermocouple with no lag would show."""
        instruments, seen = self._instruments, self.bricks.lining
        if self.flame:
            rate = (self.gas_flow + self.air_flow) / (self._design_gas + self._design_air)
            # A small flame does not fill the dome.
            filling = 2 * rate if rate < 0.5 else 1.0
            seen += instruments.dome_sees_flame * filling * (self.bricks.dome_gas_temp - seen)
            seen += self._quirks.dome_sees_rate * filling * (rate - 1)
        return seen

    def flue_oxygen(self, supply: Supply) -> float | None:
        if self.flame is None:
            return None
        return flue_oxygen(supply.fuel, self.gas_flow, self.air_flow, self.flame.burnt)

    def firing(self, supply: Supply) -> Firing:
        flame = self.flame
        fuel = self.gas_flow * supply.fuel.heating_value / SECONDS_PER_HOUR
        return Firing(
            self.burn_seconds,
            supply.best_flame - (flame.temp if flame else 0.0),
            fuel,
            fuel * (1 - flame.burnt) if flame else fuel,
            self.dome_temp,
            self.bricks.waste_gas_temp,
            supply.best_ratio * self.build.air_meter / self.build.gas_meter,
        )
