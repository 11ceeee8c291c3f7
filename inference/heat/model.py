"""The fitted model of a battery's stored heat. It is stored as JSON.

No flow need be known in absolute terms. Streams are in units of the usual blast, and a firing
rate is the flue gas over that of the stove's usual burn.
"""

from msgspec import Struct

from stoveops.process.combustion import Quantity

GAS_IN_FLUE = 0.62  # of the flue gas's heat capacity, at the usual ratio of a furnace gas


class Build(Struct, frozen=True):
    """What is fitted of one stove."""

    capacity: float  # of the bricks, in seconds of blast
    conductance: float  # between gas and bricks
    flue: float  # the stream of a usual burn
    cold: float  # °C of cold blast
    cooling: float  # share of their heat that the bricks lose in a day
    dome_share: float  # of the dome reading that is gas. The rest is the top bricks.
    dome_offset: float  # °C by which the dome reads low
    waste_offset: float  # °C by which the waste gas reads high


class StoveHeat(Struct, frozen=True, kw_only=True):
    build: Build
    gas_flow: float  # of a usual burn, on the profile's scale
    air_flow: float
    turn: float  # seconds from the start of its blow to the start of the next stove's
    flame: float  # °C of the gas that enters the bricks
    layers: tuple[float, ...] = ()  # °C at a usual light-off, top first
    end: float = 0.0  # °C at the outlet as a usual blow ends
    bias: float = 0.0  # that outlet, less the model's
    # Behind a mixer with no outlet thermocouple, the dome stands in for the outlet.
    dome_gap: float = 0.0  # °C by which it is hotter
    gap_seen: bool = False  # False: the set point was never lost, so the gap is an upper bound
    blows: int = 0  # that it was fitted to. 0 is borrowed from a neighbour.
    error: float = 0.0  # °C, RMS, of the end of a blow as foreseen at its start
    previous_blow_error: float = 0.0  # the same, of taking it to end as the last one did

    def rate(self, gas_flow: Quantity, air_flow: Quantity) -> Quantity:
        return GAS_IN_FLUE * gas_flow / self.gas_flow + (1 - GAS_IN_FLUE) * air_flow / self.air_flow


class HeatModel(Struct, frozen=True, kw_only=True):
    stoves: dict[str, StoveHeat]
    order: tuple[str, ...]  # in which they blow
    mixer: bool
    outlet_measured: bool
    blast_flow: float | None  # the usual one. None where no meter shows the whole blast.
    purge: float  # seconds from the end of a stove's turn to its light-off
    lead: float  # and from the end of its burn to its blow
    margin: float  # °C to keep in hand, for the model's error and uneven blows
