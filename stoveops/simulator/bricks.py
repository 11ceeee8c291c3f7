"""The heat in one stove. The bricks are slow, so they are stepped on a coarser clock."""

from stoveops.process.checkerwork import BRICK_HEAT_CAPACITY, Checkerwork
from stoveops.process.combustion import (
    AIR_A,
    AIR_B,
    SECONDS_PER_HOUR,
    Flame,
    air_heat,
    burn,
    temperature,
)
from stoveops.simulator.design import Design, StoveDesign

LAYERS = 24
STEP_SECONDS = 15.0
AMBIENT = 25.0  # °C
LINING_SECONDS = 240.0  # the face of the dome's lining follows the gas this slowly
LINING_SEES_GAS = 0.5  # and otherwise the top of the checkerwork
FLUE_COOLING_SECONDS = 900.0  # with no flue gas, its thermocouple settles to the bottom bricks


class Bricks:
    def __init__(self, design: Design, stove: StoveDesign, layers: int = LAYERS) -> None:
        self.checkerwork = Checkerwork(
            capacity=design.brick_tonnes * stove.bricks * 1000 * BRICK_HEAT_CAPACITY,
            conductance=design.surface * stove.surface * design.heat_transfer / 1000,
            rated_stream=burn(
                design.fuel(), design.gas_flow, design.gas_flow * design.best_ratio
            ).a,
        )
        self.layers = [AMBIENT] * layers  # °C, top first
        self.dome_gas_temp = self.lining = self.outlet_temp = self.waste_gas_temp = AMBIENT
        self.shell_heat = self.flue_heat = 0.0  # kJ lost each way
        self._cooling = design.shell_loss / self.checkerwork.capacity  # per second
        self._cold_blast = design.cold_blast_temp
        self._kept = 1 - design.chamber_cooling
        self._blowing = False
        self._seconds = self._heat = self._a = self._b = 0.0  # gathered since the last step

    def fire(self, flame: Flame, seconds: float) -> None:
        temp = self.dome_gas_temp = flame.temp * self._kept
        self.shell_heat += seconds * (flame.temp - temp) * (flame.a + flame.b * (flame.temp + temp))
        self._gather(False, temp, flame.a, flame.b, seconds)

    def blow(self, flow: float, seconds: float) -> None:
        rate = flow / SECONDS_PER_HOUR
        self._gather(True, self._cold_blast, rate * AIR_A, rate * AIR_B, seconds)

    def rest(self, seconds: float) -> None:
        self._gather(False, 0.0, 0.0, 0.0, seconds)

    def mixer_share(self, set_point: float | None) -> float:
        """How much of its blast must go through the stove for the mix to be at the set point."""
        if set_point is None or self.outlet_temp <= set_point:
            return 1.0
        cold = air_heat(self._cold_blast)
        return (air_heat(set_point) - cold) / (air_heat(self.outlet_temp) - cold)

    def _gather(self, blowing: bool, temp: float, a: float, b: float, seconds: float) -> None:
        if blowing != self._blowing:
            self.settle()
            self._blowing = blowing
        self._heat += (a + b * temp) * temp * seconds
        self._a += a * seconds
        self._b += b * seconds
        self._seconds += seconds
        if self._seconds >= STEP_SECONDS:
            self.settle()

    def settle(self) -> None:
        """Pass all the gas gathered so far through the bricks."""
        seconds, layers = self._seconds, self.layers
        if not seconds:
            return
        dome_gas = self._exchange(seconds) if self._a else layers[0]
        if self._blowing or not self._a:
            settling = min(1.0, seconds / FLUE_COOLING_SECONDS)
            self.waste_gas_temp += (layers[-1] - self.waste_gas_temp) * settling
        if not self._blowing:
            self.outlet_temp = layers[0]
        facing = layers[0] + LINING_SEES_GAS * (dome_gas - layers[0])
        self.lining += (facing - self.lining) * min(1.0, seconds / LINING_SECONDS)
        loss = self._cooling * seconds
        above_ambient = self.checkerwork.stored_heat(layers) - self.checkerwork.capacity * AMBIENT
        self.shell_heat += loss * above_ambient
        self.layers = [brick - loss * (brick - AMBIENT) for brick in layers]
        self._seconds = self._heat = self._a = self._b = 0.0

    def _exchange(self, seconds: float) -> float:
        """Gives the temperature of the gas under the dome."""
        inlet = temperature(self._heat, self._a, self._b)
        a, b = self._a / seconds, self._b / seconds
        if self._blowing:
            self.layers.reverse()
            out = self.outlet_temp = self.checkerwork.exchange(self.layers, inlet, a, b, seconds)
            self.layers.reverse()
            return out
        out = self.waste_gas_temp = self.checkerwork.exchange(self.layers, inlet, a, b, seconds)
        self.flue_heat += (self._a + self._b * out) * out
        return inlet
