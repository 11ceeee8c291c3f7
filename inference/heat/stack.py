"""One stove's bricks under the fitted model. Every method changes `layers` in place."""

from inference.heat.model import Build
from stoveops.process.checkerwork import Checkerwork
from stoveops.process.combustion import AIR_A, AIR_B, air_heat

LAYERS = 20
AMBIENT = 25.0  # °C
DAY_SECONDS = 86_400.0
# How heat capacity grows with temperature, as b/a in (a + b·T)·T.
AIR_GROWTH, FLUE_GROWTH = AIR_B / AIR_A, 1.45e-4
LEAST_STREAM = 0.01

Layers = list[float]  # °C, top first


class Stack:
    def __init__(self, build: Build) -> None:
        self.build = build
        self._exchange = Checkerwork(build.capacity, build.conductance, 1.0).exchange
        self._cold_heat = air_heat(build.cold)

    def inlet(self, layers: Layers, dome: float) -> float:
        """The gas that gives this dome reading."""
        build = self.build
        return layers[0] + (dome + build.dome_offset - layers[0]) / build.dome_share

    def fire(self, layers: Layers, inlet: float, rate: float, seconds: float) -> float:
        """Gives the waste gas's mean reading."""
        stream = max(self.build.flue * rate, LEAST_STREAM)
        leaving = self._exchange(layers, inlet, stream, stream * FLUE_GROWTH, seconds)
        return leaving + self.build.waste_offset

    def blow(self, layers: Layers, flow: float, mixed_to: float | None, seconds: float) -> float:
        """Gives the mean outlet. A mixer draws only the heat that `mixed_to` °C takes."""
        upward, share = layers[::-1], 1.0
        if mixed_to is not None and layers[0] > mixed_to > self.build.cold:
            share = self._gain(mixed_to) / self._gain(layers[0])
        stream = max(flow * share, LEAST_STREAM)
        outlet = self._exchange(upward, self.build.cold, stream, stream * AIR_GROWTH, seconds)
        upward.reverse()
        if mixed_to is not None and share < 1:
            # The share was a guess, since the outlet was not yet known.
            more = self._gain(mixed_to) / self._gain(max(outlet, mixed_to)) / share
            upward = [old + more * (new - old) for old, new in zip(layers, upward, strict=True)]
        layers[:] = upward
        return outlet

    def cool(self, layers: Layers, seconds: float) -> None:
        """The loss through the shell, which goes on in every phase."""
        loss = min(self.build.cooling * seconds / DAY_SECONDS, 1.0)
        layers[:] = [brick - loss * (brick - AMBIENT) for brick in layers]

    def _gain(self, temp: float) -> float:
        return float(air_heat(temp) - self._cold_heat)
