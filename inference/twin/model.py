"""What a twin knows of its plant. It is stored as JSON."""

from msgspec import Struct

from inference.profile import Profile
from stoveops.process.advice import say
from stoveops.process.combustion import Fuel, Gas, Quantity, prepare
from stoveops.process.site import Site

# History holds no gas analysis. Flame against ratio has nearly one shape for all furnace gases.
TYPICAL_GAS = Gas(co=0.23, h2=0.03, co2=0.21, h2o=0.03)
TYPICAL_PREHEAT = 150.0  # °C
PRESSURE_MEMORIES = (30.0, 180.0, 900.0, 5400.0)  # s, of the parts of a header's wander
# Of `Quality.explained`. Restless gas alone can hide three quarters of the movement.
GOOD_FIT, FAIR_FIT = 0.2, 0.05


def typical_fuel(strength: Quantity, mixing: Quantity) -> Fuel:
    return prepare(TYPICAL_GAS.stronger(strength), TYPICAL_PREHEAT, TYPICAL_PREHEAT, mixing)


class Response(Struct, frozen=True):
    """How the dome answers the ratio, and how the best ratio moves. All are positive."""

    best: float  # mean best ratio over the profile's usual ratio
    wander: float  # standard deviation of the best ratio, as a share of it
    wander_seconds: float
    mixing: float  # how round the peak is
    gain: float  # share of a change of flame that the dome shows within its lag
    lag: float  # s
    dead_time: float  # s
    soak_seconds: float  # in which the brickwork brings the rest


class Header(Struct, frozen=True):
    """A main's pressure, in logarithms about each stove's usual one."""

    droop: float  # for each further stove burning
    usual_load: float  # stoves burning
    wander: tuple[float, ...]  # a standard deviation for each of PRESSURE_MEMORIES


class StoveTwin(Struct, frozen=True):
    best_ratio: float  # mean, on the scale of the profile's flow curves
    gas_preset: float  # % open after light-off
    air_preset: float
    dome: tuple[float, ...]  # °C at each of `Twin.knots`, with usual gas at the best ratio
    waste_gas: tuple[float, ...]  # °C at the usual firing rate


class Quality(Struct, frozen=True):
    """How far to trust the twin."""

    explained: float  # share of the dome's otherwise unforeseen movement that it predicts
    rich_share: float  # of the burn time on the rich side; near 0 or 1, the peak was never seen
    burns: int
    hours: float

    @property
    def grade(self) -> str:
        if self.explained >= GOOD_FIT and 0.05 < self.rich_share < 0.95:
            return str(say("good"))
        return str(say("fair" if self.explained >= FAIR_FIT else "poor"))


class Twin(Struct, frozen=True, kw_only=True):
    site: Site  # without its link, which may hold a password
    profile: Profile
    burn_seconds: float
    cycle_seconds: float
    knots: tuple[float, ...]  # seconds since light-off
    stoves: dict[str, StoveTwin]
    gas_header: Header
    air_header: Header
    response: Response
    doubt: Response  # standard errors of the logarithms of `response`
    quality: Quality
