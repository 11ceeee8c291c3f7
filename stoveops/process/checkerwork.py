"""Heat exchange between a gas stream and a stack of checker bricks, in one dimension.

The gas crosses the stack in seconds while the bricks take an hour, so the gas is taken as steady.
A stack is a list of its layers' temperatures, in the order that the stream meets them.
"""

from msgspec import Struct

BRICK_HEAT_CAPACITY = 1.1  # kJ/kg·K, fireclay and silica at working temperature
FLOW_EXPONENT = 0.6  # heat transfer grows with flow: 0.8 by convection, diluted by radiation


class Checkerwork(Struct, frozen=True):
    capacity: float  # kJ/K of all the bricks
    conductance: float  # kW/K between gas and bricks, for a stream of `rated_stream`
    rated_stream: float  # kW/K

    def exchange(
        self, layers: list[float], inlet_temp: float, a: float, b: float, seconds: float
    ) -> float:
        """Pass a stream of (a + b·T)·T kW through `layers`, in place. Gives its outlet in °C.

        What the gas loses the bricks gain, exactly, whatever the step.
        """
        conductance = self.conductance * (a / self.rated_stream) ** FLOW_EXPONENT / len(layers)
        warming = seconds * len(layers) / self.capacity
        # Trapezoidal in height, so second order, and implicit by half a step in time.
        resistance = 1 / conductance + warming / 2
        gas = inlet_temp
        for index, brick in enumerate(layers):
            approach = 1 / ((a + 2 * b * gas) * resistance + 0.5)
            leaving = gas + approach * (brick - gas) if approach < 1 else brick
            layers[index] = brick + warming * (gas - leaving) * (a + b * (gas + leaving))
            gas = leaving
        return gas

    def stored_heat(self, layers: list[float]) -> float:
        """kJ above 0 °C."""
        return self.capacity * sum(layers) / len(layers)
