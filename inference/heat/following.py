"""Follow the heat in one stove, live or through a history, and correct it from the readings.

The dome says how hot the gas is that enters the bricks, so the gas's heating value and the ratio
need not be known. The waste gas corrects the estimate through a burn, and the outlet after a blow.
"""

from math import exp
from typing import Self

from msgspec import Struct

from inference.heat.model import StoveHeat
from inference.heat.stack import LAYERS, Layers, Stack
from stoveops.process.signals import Phase

# Thermocouples take this long to forget the phase before.
LIGHTING_SECONDS, WASTE_GAS_SECONDS = 300.0, 600.0
OUTLET_SECONDS, DOME_SECONDS = 240.0, 900.0
FLAME_SECONDS, USUAL_FLAME_SECONDS = 240.0, 3 * 3600.0
NUDGE_SECONDS = 2400.0  # in which the bricks take up a miss of the waste gas
MOST_MISS = 80.0  # °C. A larger one is as likely the instrument's.
BIAS_GAIN, BRICK_GAIN = 0.25, 0.8  # shares of a blow's surprise
MIXER_SHUT = 3.0  # °C under the held temperature, when all the blast goes through the stove
FROM_BELOW = [(layer / (LAYERS - 1)) ** 0.5 for layer in range(LAYERS)]
FROM_ABOVE = [1 - (layer / (LAYERS - 1)) ** 2 for layer in range(LAYERS)]


class Stretch(Struct):
    """A stove's mean readings over a minute or so of one phase."""

    phase: Phase
    seconds: float
    rate: float | None = None  # of firing
    dome: float | None = None
    waste_gas: float | None = None
    flow: float = 1.0  # of blast, over the usual
    blast: float | None = None  # None while another stove blows too
    outlet: float | None = None


class Store(Struct, array_like=True):
    """What is known of the heat in one stove."""

    layers: Layers
    flame: float  # °C entering the bricks, of late
    usual_flame: float
    bias: float
    dome_gap: float
    gap_seen: bool
    end: float  # the outlet, as last seen
    rate: float = 1.0
    burnt: float = 0.0  # seconds since its last blow
    lit: float = 0.0  # seconds on gas without a break
    blown: float = 0.0  # seconds of this blow
    held: float = 0.0  # the hottest blast of this blow
    miss: float | None = None  # the outlet less the model's, as last seen in this blow
    waste_miss: float = 0.0
    checked: bool = False  # its last blow was seen, and has corrected it

    @classmethod
    def usual(cls, own: StoveHeat) -> Self:
        """As at light-off."""
        return cls(
            list(own.layers), own.flame, own.flame, own.bias, own.dome_gap, own.gap_seen, own.end
        )


class Follower:
    def __init__(self, stack: Stack, mixer: bool, trust: float = 1.0) -> None:
        self.stack, self.mixer, self.nudge_seconds = stack, mixer, NUDGE_SECONDS / trust

    def follow(self, store: Store, stretch: Stretch, set_point: float | None) -> float | None:
        """Gives the miss of the waste gas or of the outlet, where one could be judged."""
        self.stack.cool(store.layers, stretch.seconds)
        if stretch.phase is Phase.ON_GAS:
            if store.blown:
                learn_from_blow(store)
            return self._burn(store, stretch)
        store.lit = 0.0
        if stretch.phase is Phase.ON_BLAST:
            return self._blow(store, stretch, set_point)
        return None

    def _burn(self, store: Store, stretch: Stretch) -> float | None:
        seconds, layers, inlet = stretch.seconds, store.layers, store.flame
        if stretch.dome is not None and store.lit >= LIGHTING_SECONDS:
            inlet = self.stack.inlet(layers, stretch.dome)
            store.flame += (inlet - store.flame) * share_of(seconds, FLAME_SECONDS)
            store.usual_flame += (inlet - store.usual_flame) * seconds / USUAL_FLAME_SECONDS
        if stretch.rate is not None:
            store.rate = stretch.rate
        waste_gas = self.stack.fire(layers, inlet, store.rate, seconds)
        store.burnt, store.lit = store.burnt + seconds, store.lit + seconds
        if stretch.waste_gas is None or store.lit - seconds < WASTE_GAS_SECONDS:
            return None
        miss = store.waste_miss = stretch.waste_gas - waste_gas
        _shift(layers, FROM_BELOW, _believed(miss) * share_of(seconds, self.nudge_seconds))
        return miss

    def _blow(self, store: Store, stretch: Stretch, set_point: float | None) -> float | None:
        blast, settled = stretch.blast, store.blown >= OUTLET_SECONDS
        if not store.blown:
            store.burnt = store.held = store.waste_miss = 0.0
        if blast is not None and settled:
            store.held = max(store.held, blast)
        level = min(store.held, set_point or store.held)
        unmixed = not self.mixer or (blast is not None and blast < level - MIXER_SHUT)
        mixed_to = None if unmixed else (settled and blast) or store.held or set_point
        outlet = self.stack.blow(store.layers, stretch.flow, mixed_to, stretch.seconds)
        seen = _outlet_seen(store, stretch, unmixed) if settled else None
        store.blown += stretch.seconds
        if seen is None:
            return None
        store.end, store.miss = seen, seen - outlet
        return store.miss


def _outlet_seen(store: Store, stretch: Stretch, unmixed: bool) -> float | None:
    blast, dome = stretch.blast, stretch.dome if store.blown >= DOME_SECONDS else None
    if stretch.outlet is not None or blast is None:
        return stretch.outlet
    if dome is not None and (unmixed or dome - store.dome_gap < blast):
        store.dome_gap, store.gap_seen = dome - blast, unmixed or store.gap_seen
    if unmixed:
        return blast
    return None if dome is None else dome - store.dome_gap


def learn_from_blow(store: Store) -> None:
    """Part of the surprise is heat that is still in the bricks, and part will come again."""
    store.checked = store.miss is not None
    if store.miss is not None:
        surprise = _believed(store.miss - store.bias)
        store.bias += BIAS_GAIN * surprise
        _shift(store.layers, FROM_ABOVE, BRICK_GAIN * surprise)
    store.blown, store.miss = 0.0, None
    store.flame = store.usual_flame


def share_of(seconds: float, time_constant: float) -> float:
    return 1 - exp(-seconds / time_constant)


def _believed(miss: float) -> float:
    return min(max(miss, -MOST_MISS), MOST_MISS)


def _shift(layers: Layers, shape: list[float], degrees: float) -> None:
    layers[:] = [brick + degrees * share for brick, share in zip(layers, shape, strict=True)]
