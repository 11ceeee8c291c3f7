"""A dome case: the paper's Table 1. Eleven attributes state a problem, two its solution, and the
last how well that worked."""

from enum import IntEnum

from msgspec import Struct

from casebase.retrieval.attribute import Attribute, Values, known
from stoveops.process.signals import Reading

CHANGE, PERCENT, FLOW = (-2000, 2000), (-5, 105), (0, 500_000)

# The ratio and the error decide which way the gas should go, so they weigh most.
ATTRIBUTES = (
    Attribute("on_gas_minutes", "On-gas duration", "min", 10, (0, 10_000)),
    Attribute("dome", "Dome", "°C", 10, (200, 1800)),
    # The paper calls this the change of dome temperature. In its example it is the error.
    Attribute("dome_error", "Dome less its target", "°C", 5, CHANGE, 2),
    Attribute("waste_gas", "Waste gas", "°C", 20, (20, 1000)),
    Attribute("waste_gas_change", "Change of waste gas", "°C", 1, CHANGE, 0.5),
    Attribute("gas_pressure", "Gas pressure", "kPa", 0.2, (-5, 100)),
    Attribute("gas_flow", "Gas flow", "Nm³/h", 500, FLOW),
    Attribute("air_flow", "Air flow", "Nm³/h", 300, FLOW),
    Attribute("gas_air_ratio", "Gas/air ratio", "", 0.04, (0.05, 20), 8),
    Attribute("gas_valve", "Gas valve", "%", 2, PERCENT),
    Attribute("air_valve", "Air valve", "%", 2, PERCENT),
)
NAMES = tuple(attribute.name for attribute in ATTRIBUTES)
MAX_STEP = 10.0  # % of travel; a larger move is a change of firing rate, not a trim


class Effect(IntEnum):
    NORMAL = 1
    BETTER = 2


class Move(Struct, kw_only=True):
    stove: str
    start_ms: int | None = None
    values: Values = {}
    gas_step: float = 0.0  # % of travel
    air_step: float = 0.0
    effect: Effect = Effect.NORMAL


class DomeSettings(Struct, frozen=True):
    weights: dict[str, float] = {}  # in place of the attributes' own
    deviation: float = 1.5  # °C from target that raises a problem
    max_distance: float = 1.0  # in standard deviations; a farther case is not reused
    lag_seconds: float = 80.0  # before a move is judged: two or three lags of a thermocouple


def problem(
    reading: Reading, target: float, minutes: float | None, earlier_waste_gas: float | None
) -> Values:
    dome, waste_gas = reading.dome_temp, reading.waste_gas_temp
    gas, air = reading.gas_flow, reading.air_flow
    return known(
        {
            "on_gas_minutes": minutes,
            "dome": dome,
            "dome_error": dome and dome - target,
            "waste_gas": waste_gas,
            "waste_gas_change": waste_gas and earlier_waste_gas and waste_gas - earlier_waste_gas,
            "gas_pressure": reading.gas_pressure,
            "gas_flow": gas,
            "air_flow": air,
            "gas_air_ratio": gas / air if gas and air else None,
            "gas_valve": reading.gas_valve,
            "air_valve": reading.air_valve,
        }
    )


NORMAL_GAIN, BETTER_GAIN = 0.5, 2.0  # °C toward the target; the first is a thermocouple's noise


def effect_of(move: Move, surplus: float) -> Effect | None:
    """How good a move was, or None if it was not. `surplus` is the dome's rise beyond its trend."""
    too_hot = move.values["dome_error"] > 0
    gain = -surplus if too_hot else surplus
    if gain < NORMAL_GAIN or (too_hot and enriches(move)):
        return None
    return Effect.BETTER if gain >= BETTER_GAIN else Effect.NORMAL


def enriches(move: Move) -> bool:
    """Excess gas cools a dome too, but sends CO up the stack, so that is never a solution."""
    return move.gas_step > move.air_step
