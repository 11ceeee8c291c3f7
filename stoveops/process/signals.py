"""What a stove reports: its phases, its signals and their units."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from msgspec import Struct


class Phase(StrEnum):
    ON_GAS = "on_gas"
    ON_BLAST = "on_blast"
    CHANGEOVER = "changeover"
    BOTTLED = "bottled"


@dataclass(frozen=True, slots=True)
class Signal:
    """A measured quantity. Values outside `low` to `high` come from a broken instrument."""

    name: str
    label: str
    unit: str
    low: float
    high: float
    decimals: int

    @property
    def zero_is_dead(self) -> bool:
        """A dead thermocouple input reads exactly 0.0, which no working stove does."""
        return self.unit == "°C"

    def is_possible(self, value: float) -> bool:
        return self.low <= value <= self.high and not (value == 0 and self.zero_is_dead)


# Slightly negative pressures, positions and flows are healthy instruments resting at zero.
SIGNALS = {
    signal.name: signal
    for signal in (
        Signal("gas_pressure", "Gas pressure", "kPa", -5, 100, 2),
        Signal("air_pressure", "Air pressure", "kPa", -5, 100, 2),
        Signal("gas_valve", "Gas valve", "%", -5, 105, 1),
        Signal("air_valve", "Air valve", "%", -5, 105, 1),
        Signal("dome_temp", "Dome", "°C", -50, 1800, 0),
        Signal("waste_gas_temp", "Waste gas", "°C", -50, 1000, 0),
        Signal("gas_flow", "Gas flow", "Nm³/h", -2_000, 500_000, 0),
        Signal("air_flow", "Air flow", "Nm³/h", -2_000, 500_000, 0),
        Signal("blast_temp", "Blast", "°C", -50, 1600, 0),
        Signal("blast_flow", "Blast flow", "Nm³/h", -5_000, 1_000_000, 0),
        Signal("outlet_temp", "Outlet", "°C", -50, 1600, 0),
        Signal("flue_o2", "Flue O₂", "%", -1, 25, 1),
    )
}


class Reading(Struct, forbid_unknown_fields=True):
    """One stove at one time. `None` is a missing or bad value; `bad` names the bad ones."""

    stove: str
    phase: Phase | None = None
    # In the order of SIGNALS, so that a database row unpacks straight into a Reading.
    gas_pressure: float | None = None
    air_pressure: float | None = None
    gas_valve: float | None = None
    air_valve: float | None = None
    dome_temp: float | None = None
    waste_gas_temp: float | None = None
    gas_flow: float | None = None
    air_flow: float | None = None
    blast_temp: float | None = None
    blast_flow: float | None = None
    outlet_temp: float | None = None
    flue_o2: float | None = None
    bad: tuple[str, ...] = ()


class Sample(Struct, forbid_unknown_fields=True):
    """One battery at one time."""

    time: datetime
    readings: list[Reading]
