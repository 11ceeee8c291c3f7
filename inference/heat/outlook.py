"""Look ahead from the heat that one stove has now: a burn at some rate, and then a blow."""

from collections.abc import Callable
from math import ceil, exp

from msgspec import Struct

from inference.heat.following import Store
from inference.heat.stack import Layers, Stack

BURN_STEPS, BLOW_STEPS = 8, 8  # in a usual burn or blow: the bricks are slow
FLAME_MEMORY = 3600.0  # seconds in which the gas returns to its usual strength
LONGEST_HOLD = 3.0  # blows
TELLING_SHARE = 0.3  # of a blow, after which its own readings outweigh earlier blows
MOST_TRIES = 8


class Duty(Struct, frozen=True):
    """The blow that is asked of a stove."""

    floor: float  # °C that it must hold
    mixed_to: float | None
    flow: float
    seconds: float


class Outlook(Struct):
    stack: Stack
    store: Store
    duty: Duty
    dome_target: float
    usual_burn: float  # seconds

    def burn(
        self, layers: Layers, rate: float, seconds: float, most_waste_gas: float = float("inf")
    ) -> float:
        """Gives the waste gas at the end. Firing stops early if that passes its limit."""
        stack, store = self.stack, self.store
        steps = ceil(BURN_STEPS * seconds / self.usual_burn)
        step, unusual = seconds / max(steps, 1), store.flame - store.usual_flame
        waste_gas = stack.fire(list(layers), layers[0], rate, 0.0) if not steps else 0.0
        rise = 0.0
        stack.cool(layers, seconds / 2)
        for done in range(steps):
            flame = store.usual_flame + unusual * exp(-(done + 0.5) * step / FLAME_MEMORY)
            inlet = min(flame, stack.inlet(layers, self.dome_target))
            part = min((most_waste_gas - waste_gas) / rise, 1.0) if rise > 0 else 1.0
            if part <= 0:
                break
            bottom = layers[-1]
            mean = stack.fire(layers, inlet, rate, part * step)
            rise = (layers[-1] - bottom) / part
            waste_gas = mean + part * rise / 2
        stack.cool(layers, seconds / 2)
        return waste_gas + store.waste_miss

    def blow(self, layers: Layers) -> float:
        """Gives the outlet at the end."""
        duty, before, outlet = self.duty, 0.0, 0.0
        self.stack.cool(layers, duty.seconds / 2)
        for _ in range(BLOW_STEPS):
            before = outlet
            outlet = self.stack.blow(layers, duty.flow, duty.mixed_to, duty.seconds / BLOW_STEPS)
        self.stack.cool(layers, duty.seconds / 2)
        return outlet + (outlet - before) / 2 + self.store.bias

    def after(self, rate: float, seconds: float) -> tuple[float, float]:
        """The waste gas at the end of this much more firing, and the outlet after the blow."""
        layers = list(self.store.layers)
        return self.burn(layers, rate, seconds), self.blow(layers)

    def holds(self) -> float:
        """Seconds for which it holds the floor, if it blows from now."""
        duty, store, layers = self.duty, self.store, list(self.store.layers)
        step, bias = duty.seconds / BLOW_STEPS, store.bias
        if store.miss is not None:
            bias += (store.miss - bias) * min(store.blown / duty.seconds / TELLING_SHARE, 1.0)
        then, spare = (
            0.0,
            self.stack.blow(layers, duty.flow, duty.mixed_to, 0.0) + bias - duty.floor,
        )
        if spare <= 0:
            return 0.0
        for done in range(round(LONGEST_HOLD * BLOW_STEPS)):
            self.stack.cool(layers, step)
            left = self.stack.blow(layers, duty.flow, duty.mixed_to, step) + bias - duty.floor
            now = (done + 0.5) * step
            if left <= 0:
                return then + (now - then) * spare / (spare - left)
            then, spare = now, left
        return LONGEST_HOLD * duty.seconds


def solve(
    rising: Callable[[float], float], guess: float, span: tuple[float, float], close: float = 0.3
) -> float:
    """Where in `span` a rising function is nearest to zero. A good guess needs few tries."""
    low, high = span
    at = min(max(guess, low), high)
    value, step = rising(at), (high - low) / 20
    for _ in range(MOST_TRIES):
        if abs(value) <= close or at == (high if value < 0 else low):
            break
        low, high = (at, high) if value < 0 else (low, at)
        to = min(max(at + (step if value < 0 else -step), low), high)
        reached = rising(to)
        slope = (reached - value) / (to - at)
        at, value, step = to, reached, abs(reached / slope) if slope > 0 else high - low
    return at
