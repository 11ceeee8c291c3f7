"""What every controller is shown, and what it answers."""

import math
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from stoveops.process.signals import Reading


class Phrase(Struct, frozen=True):
    """A sentence for the control room, kept apart from its values so that it can be translated."""

    template: str
    # Without `int`, a stored 3 would be read back as 3.0. A word to translate is itself a Phrase.
    values: "dict[str, int | float | str | Phrase]" = {}

    def __str__(self) -> str:
        return self.template.format_map(self.values)


def say(template: str, **values: float | str | Phrase) -> Phrase:
    return Phrase(template, values)


class Valves(Struct, frozen=True):
    """Absolute positions in % open. `None` leaves that valve where it is."""

    gas: float | None = None
    air: float | None = None

    def __bool__(self) -> bool:
        return self.gas is not None or self.air is not None


HOLD = Valves()


class Peak(Struct, frozen=True):
    """Where the flame is thought to be hottest. Ratios are air/gas on the soft meters' scale."""

    ratio: float
    aim: float  # `ratio` with the present probe, before any cap on the dome
    spread: float  # one standard deviation of `ratio`, as a share of it


class Pace(Struct, frozen=True, array_like=True):
    """The firing that a plan asks for, reached when the weighted flows sum to `rate`."""

    rate: float
    per_gas: float
    per_air: float
    capped: bool = False  # gas is rationed, so the rate must not be passed


class Burner(Struct):
    """A stove that is on gas, as the sensor checks pass it on."""

    reading: Reading  # distrusted signals are None
    suspect: tuple[str, ...]
    burn_seconds: float  # since light-off, or since first seen when that was in mid-burn
    seen_light_off: bool
    soft_gas_flow: float | None  # Nm³/h on the meter's scale, from valve and pressure
    soft_air_flow: float | None
    steered_by: str | None  # the controller whose advice reaches the valve unasked, if any
    # The tick fills in the rest, from the end of light-off.
    seconds: float = 0.0  # since this stove's last reading; 0 during light-off
    ratio: float | None = None  # air/gas without the meters' noise: metered, or else soft
    ratio_bounds: tuple[float, float] | None = None  # the guard's: rich, lean
    usual_ratio: float = 1.0  # the profile's, on the scale of these flows
    gas_gain: float = 0.025  # relative change of flow for 1% of travel, at the present position
    air_gain: float = 0.02
    peak: Peak | None = None  # known on a commissioned plant
    pace: Pace | None = None  # where firing is paced

    def gas_valve_for(self, wanted: float, ratio: float) -> float | None:
        """The gas position that takes the air/gas ratio from `ratio` to `wanted`."""
        position = self.reading.gas_valve
        return None if position is None else position + math.log(ratio / wanted) / self.gas_gain


class Advice(Struct):
    """Where a controller wants the valves to end up. The guard cuts the way there into steps."""

    target: Valves
    reason: Phrase
    able: bool = True  # False when it lacks an input or abstains, so that a fallback takes over
    detail: dict[str, Any] = {}  # JSON for the stove page, such as Q-values


Memory = TypeVar("Memory", bound=Struct)


class Controller(Protocol[Memory]):
    """Holds only what never changes between ticks. All else goes in its memory, which is stored.

    It may have a `version` string. When that changes, its stored memory is dropped.
    """

    memory_type: type[Memory]  # a Struct whose fields all have defaults

    @property
    def name(self) -> str: ...

    @property
    def needs_flow_meters(self) -> bool: ...

    def advise(self, memory: Memory, now: float, burners: dict[str, Burner]) -> dict[str, Advice]:
        """Advice for each burning stove, by name. Updates `memory` in place.

        Called for every sample, whoever is in control, and from light-off onward.
        `now` is the sample's time in seconds since 1970.
        """
        ...
