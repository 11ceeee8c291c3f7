"""What the works sends to the battery: gas, combustion air and cold blast."""

import math

from stoveops.process.combustion import SECONDS_PER_HOUR, best_air_supply, burn
from stoveops.simulator.chance import Normal, Wanderer
from stoveops.simulator.design import Design, Header

DAY_SECONDS = 86_400.0
HUNTING_SECONDS = 170.0  # period of the gas main's oscillation
MIXING_SECONDS = 120.0  # the main and the gas holder smooth every change of quality
ANALYSIS_SECONDS = 9.0  # so the gas need not be worked out afresh more often than this


class Main:
    """A header whose pressure falls with the square of the flow that the burners draw."""

    def __init__(self, header: Header, usual_flow: float, seconds: float, normal: Normal) -> None:
        self.pressure = header.pressure
        self._source = header.pressure + header.droop
        self._resistance = header.droop / usual_flow**2
        self._wander = Wanderer(header.wander, seconds, normal)

    def step(self, conductance: float, factor: float = 1.0) -> float:
        """The root of the pressure, when open valves pass `conductance` times that root."""
        source = self._source * self._wander.step() * factor
        self.pressure = source / (1 + self._resistance * conductance * conductance)
        return math.sqrt(self.pressure)


class Supply:
    def __init__(self, design: Design, seconds: float, normal: Normal) -> None:
        burners = len(design.stoves) - 1
        usual_gas = burners * design.gas_flow
        self.gas = Main(design.gas_header, usual_gas, seconds, normal)
        self.air = Main(design.air_header, usual_gas * design.best_ratio, seconds, normal)
        self._design, self._seconds, self._normal = design, seconds, normal
        self._best_supply = best_air_supply(design.fuel())
        self._every = max(1, round(ANALYSIS_SECONDS / seconds))
        self._slow_seconds = self._every * seconds
        self._quality = Wanderer(design.heating_value, self._slow_seconds, normal)
        self._blast = Wanderer(design.blast_wander, self._slow_seconds, normal)
        self._strength = self._quality.step()
        self._jump = self._next_jump = 0.0
        self._steps = 0
        self._refresh(0.0, 1.0)

    def step(self, now: float, strength: float) -> None:
        """`strength` scales the heating value, for a lean-gas fault."""
        if self._steps % self._every == 0:
            self._refresh(now, strength)
        self._steps += 1

    def hunting(self, now: float) -> float:
        """A factor on the gas pressure."""
        swing = self._design.quirks.hunting / self._design.gas_header.pressure
        return 1 + swing * math.sin(math.tau * now / HUNTING_SECONDS)

    def _refresh(self, now: float, strength: float) -> None:
        quirks = self._design.quirks
        if now >= self._next_jump:
            self._jump = quirks.gas_jumps * self._normal()
            self._next_jump = now + SECONDS_PER_HOUR * math.exp(self._normal() / 2)
        arriving = self._quality.step() + self._jump
        self._strength += (arriving - self._strength) * min(1, self._slow_seconds / MIXING_SECONDS)
        preheat = quirks.daily_preheat * math.sin(math.tau * now / DAY_SECONDS)
        self.fuel = self._design.fuel(self._strength * strength, preheat)
        self.best_ratio = self._best_supply * self.fuel.air_demand
        self.best_flame = burn(self.fuel, 1.0, self.best_ratio).temp
        self.blast_flow = self._design.blast_flow * self._blast.step()
