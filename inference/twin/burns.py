"""Many copies of a twin, stepped together as arrays."""

import numpy as np
from msgspec.structs import asdict

from inference.profile.statistics import Floats
from inference.twin.gas import GasSupply
from inference.twin.lines import Line
from inference.twin.model import Response, Twin
from inference.twin.variation import Drift, Variation, along_rows
from stoveops.process.combustion import SECONDS_PER_HOUR, burn

# Beyond its standard errors a fit is wrong in ways that it cannot see, by about this much.
LEAST_DOUBT = Response(0.015, 0.25, 0.4, 0.35, 0.2, 0.25, 0.4, 0.5)
DOME_DRIFT, DOME_DRIFT_SECONDS = 3.0, 3600.0  # °C that preheat and the last blow move the dome
RECOVERY_SECONDS = 1200.0  # in which a blow takes away the extra heat of a hard burn


class Burns:
    """`count` batteries. Every array has a row for each, and a column for each stove.

    With `randomise` at 0 all are the fitted plant, in different weather. At 1 each is a plant that
    the history could as well have come from. Each starts at its own point in the cycle.
    """

    lit: np.ndarray  # on gas
    burn_seconds: Floats  # since light-off; it runs on through the rest of the cycle
    measured: dict[str, Floats]  # by signal, as the instruments show it
    # The truth, which means something only where `lit`. Flows are on the profile's scale.
    flame_loss: Floats
    unburnt: Floats  # share of the fuel
    fuel: Floats  # kW
    best_ratio: Floats
    dome: Floats
    best_dome: Floats  # what the dome would show, had the ratio always been the best
    waste_gas: Floats

    def __init__(self, twin: Twin, count: int, seed: int = 0, randomise: float = 1.0) -> None:
        self.twin, self.names = twin, twin.site.battery.stoves
        self.seconds = twin.site.battery.sample_seconds
        shape = (count, len(self.names))
        self._vary = vary = Variation(seed, shape, self.seconds, randomise)
        self.gas, self.air = Line("gas", twin, vary), Line("air", twin, vary)
        self._draw_response()
        stagger = np.arange(len(self.names)) / len(self.names)
        self.burn_seconds = twin.cycle_seconds * ((vary.rng.random((count, 1)) - stagger) % 1)
        self.lit = self.burn_seconds < twin.burn_seconds
        self._course = {
            signal: along_rows(
                np.append(twin.knots, twin.cycle_seconds),
                [(*(c := getattr(twin.stoves[name], signal)), c[0]) for name in self.names],
            )
            for signal in ("dome", "waste_gas")
        }
        waste_gas = np.array([twin.stoves[name].waste_gas for name in self.names])
        self._warming = (waste_gas[:, -1] - waste_gas[:, 0]) / twin.burn_seconds * self.seconds
        self._noise = {
            signal: vary.noise(twin, signal) for signal in ("dome_temp", "waste_gas_temp")
        }
        self._extra_heat = np.zeros(shape)
        self._dome_drift = Drift(vary, np.full(shape, DOME_DRIFT), DOME_DRIFT_SECONDS)
        self._steps = 0
        for line in (self.gas, self.air):
            line.place(self.lit * line.preset)
        # Until now the stoves have been fired well.
        self._fast = self._slow = np.array([self._fire()[0], np.zeros(shape)])
        self._felt = np.repeat(self._fast[None], self._delay.max() + 1, axis=0)
        self.step()

    def _draw_response(self) -> None:
        twin, vary = self.twin, self._vary
        drawn = {
            name: value
            * vary.factor(
                np.hypot(getattr(twin.doubt, name), getattr(LEAST_DOUBT, name)),
                each_stove=name not in ("wander", "wander_seconds", "mixing"),
            )
            for name, value in asdict(twin.response).items()
        }
        means = np.array([twin.stoves[name].best_ratio for name in self.names])
        self._mean_best = means * drawn["best"] / twin.response.best
        self._gas_supply = GasSupply(
            vary, drawn["wander"], drawn["wander_seconds"], drawn["mixing"]
        )
        self._air_scale = self._gas_supply.usual_ratio / self._mean_best
        self._gain, self._soak_gain = drawn["gain"], np.maximum(1 - drawn["gain"], 0)
        self._fast_step = 1 - np.exp(-self.seconds / drawn["lag"])
        self._slow_step = 1 - np.exp(-self.seconds / drawn["soak_seconds"])
        self._delay = np.rint(drawn["dead_time"] / self.seconds).astype(np.intp)
        self._copies, self._columns = np.indices(vary.shape)

    @property
    def best_gas_flow(self) -> Floats:
        return self.air.flow / self.best_ratio

    def step(self, gas: Floats | None = None, air: Floats | None = None) -> None:
        """Order these valve positions (NaN leaves one alone), and advance by one sample."""
        twin = self.twin
        self.burn_seconds = (self.burn_seconds + self.seconds) % twin.cycle_seconds
        was_lit, self.lit = self.lit, self.burn_seconds < twin.burn_seconds
        self.gas.drive(gas, was_lit, self.lit)
        self.air.drive(air, was_lit, self.lit)
        self._warm_dome(self._fire())
        rate = (self.gas.load + self.air.load) / 2
        cooling = self._extra_heat * (-self.seconds / RECOVERY_SECONDS)
        self._extra_heat += np.where(self.lit, (rate - 1) * self._warming, cooling)
        self.waste_gas = self._course["waste_gas"](self.burn_seconds) + self._extra_heat
        self.measured = self.gas.measure() | self.air.measure()
        for signal, true in (("dome_temp", self.dome), ("waste_gas_temp", self.waste_gas)):
            self.measured[signal] = self._vary.read(true, self._noise[signal], 10)

    def _fire(self) -> Floats:
        """Gives what the dome will feel: the gas's quality, and the flame loss, each in °C."""
        gas, air = self.gas.pass_flow(), self.air.pass_flow()
        self._gas_supply.step()
        fuel = self._gas_supply.fuel
        flame = burn(fuel, gas + 1, (air + 1) * self._air_scale)  # a shut valve leaks a little
        self.best_ratio = self._mean_best * self._gas_supply.strength
        self.flame_loss, self.unburnt = self._gas_supply.best_flame - flame.temp, 1 - flame.burnt
        self.fuel = gas * fuel.heating_value / SECONDS_PER_HOUR
        # The dome's usual course already holds what light-off does to it.
        firing = self.lit & (self.burn_seconds > self.twin.site.limits.light_off_seconds)
        return np.array([self._gas_supply.extra_flame * self.lit, self.flame_loss * firing])

    def _warm_dome(self, felt: Floats) -> None:
        self._steps += 1
        self._felt[self._steps % len(self._felt)] = felt
        slots = (self._steps - self._delay) % len(self._felt)
        felt = self._felt[slots, :, self._copies, self._columns].transpose(2, 0, 1)
        self._fast = self._fast + self._fast_step * (felt - self._fast)
        self._slow = self._slow + self._slow_step * (felt - self._slow)
        quality, loss = self._gain * self._fast + self._soak_gain * self._slow
        self.best_dome = self._course["dome"](self.burn_seconds) + self._dome_drift.step() + quality
        self.dome = self.best_dome - loss
