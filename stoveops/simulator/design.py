"""How a simulated plant is built. The defaults describe a 1,750 m³ furnace's battery."""

import json
import re
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from stoveops.process.combustion import Fuel, Gas, best_air_supply, prepare
from stoveops.process.site import Site, parse_site

UNREACHABLE_DOME = {"dome_target": 1650, "dome_max": 1700}  # °C: no furnace gas burns so hot


class Wander(Struct, frozen=True):
    """Slow random variation about a mean."""

    spread: float  # standard deviation, as a share of the mean
    minutes: float  # how long it remembers


class Header(Struct, frozen=True):
    """A main that feeds all the burners, and sags as they draw on it."""

    pressure: float  # kPa with the usual number of stoves burning
    droop: float  # kPa that it gains when none burns
    wander: Wander
    temp: float = 180.0  # °C after preheating


class ValveDesign(Struct, frozen=True):
    preset: float  # % open after light-off, which passes the design flow
    exponent: float = 1.6
    authority: float = 0.5
    backlash: float = 0.5  # % of travel lost at a reversal
    stroke_seconds: float = 45.0


class StoveDesign(Struct, frozen=True):
    """How one stove differs from the drawing, as factors."""

    bricks: float = 1.0
    surface: float = 1.0
    gas_valve: float = 1.0  # flow at the preset: what the PLC's presets get wrong
    air_valve: float = 1.0
    gas_meter: float = 1.0  # reading over true flow
    air_meter: float = 1.0


class Instruments(Struct, frozen=True):
    """Noise is a standard deviation."""

    dome_lag_seconds: float = 35.0
    dome_dead_seconds: float = 9.0
    dome_sees_flame: float = 0.55  # the rest of its reading is the brick around it
    temp_lag_seconds: float = 20.0  # of the other thermocouples
    temp_noise: float = 0.3  # °C
    pressure_noise: float = 0.04  # kPa
    flow_noise: float = 0.011  # share of the reading
    position_noise: float = 0.0  # %
    absent: tuple[str, ...] = ()  # signals that this plant does not measure


class Quirks(Struct, frozen=True):
    """Effects that a twin has no equation for, so that it cannot flatter itself."""

    back_pressure: float = 0.0  # share of the gas flow lost per share of extra air flow
    daily_preheat: float = 0.0  # °C that gas and air swing either way each day
    orifice_meters: bool = False  # readings follow the line pressure, uncompensated
    fouling: Wander = Wander(0.0, 600)  # of each gas valve's capacity
    hunting: float = 0.0  # kPa either way: the gas main's own controller oscillates
    dome_sees_rate: float = 0.0  # °C more on the thermocouple per share of extra flue gas
    gas_jumps: float = 0.0  # share by which the heating value jumps, about hourly


class Design(Struct, frozen=True, kw_only=True):
    site_text: str
    stoves: tuple[StoveDesign, ...]
    held_out: bool = False  # for judging only: never tune a controller on it

    brick_tonnes: float = 1900.0
    surface: float = 65_000.0  # m²
    heat_transfer: float = 22.0  # W/m²K on gas
    chamber_cooling: float = 0.04  # share of its temperature that the flame loses below the dome
    shell_loss: float = 0.35  # kW per °C of brick above the surroundings

    gas: Gas = Gas(co=0.233, h2=0.024, co2=0.199, h2o=0.03)
    heating_value: Wander = Wander(0.03, 60)
    burner_mixing: float = 0.02
    gas_flow: float = 58_500.0  # Nm³/h per stove
    gas_header: Header = Header(8.0, 2.0, Wander(0.09, 10))
    air_header: Header = Header(9.0, 0.6, Wander(0.025, 10))
    trip_pressure: float = 3.0  # kPa
    gas_valve: ValveDesign = ValveDesign(58.0)
    air_valve: ValveDesign = ValveDesign(62.0, exponent=1.4)

    blast_flow: float = 204_000.0  # Nm³/h
    blast_wander: Wander = Wander(0.015, 180)
    cold_blast_temp: float = 200.0
    blow_spread: float = 0.02  # operators change over early or late by about this share of a blow

    instruments: Instruments = Instruments()
    quirks: Quirks = Quirks()

    @property
    def site(self) -> Site:
        """A site with a `blast_set_point` has a mixer."""
        return parse_site(self.site_text)

    def fuel(self, strength: float = 1.0, extra_preheat: float = 0.0) -> Fuel:
        gas_temp, air_temp = self.gas_header.temp, self.air_header.temp
        gas = self.gas.stronger(strength)
        return prepare(gas, gas_temp + extra_preheat, air_temp + extra_preheat, self.burner_mixing)

    @property
    def best_ratio(self) -> float:
        """True air/gas for the hottest flame from the usual gas."""
        fuel = self.fuel()
        return best_air_supply(fuel) * fuel.air_demand

    def usual_ratios(self) -> dict[str, float]:
        """`best_ratio` as each stove's meters show it."""
        best = self.best_ratio
        stoves = zip(self.site.battery.stoves, self.stoves, strict=True)
        return {name: best * stove.air_meter / stove.gas_meter for name, stove in stoves}

    def with_dome_out_of_reach(self) -> Self:
        """The same plant with no cap on the dome, which is how flame loss is measured."""
        return self.with_site(**UNREACHABLE_DOME)

    def with_site(self, **values: float | str) -> Self:
        """The same plant with other values for keys of its site file."""
        text = self.site_text
        for key, value in values.items():
            line = re.search(rf"(?m)^{key} = .*$", text)
            if line is None:
                raise KeyError(f"The site file of this design has no {key}.")
            text = text.replace(line[0], f"{key} = {json.dumps(value)}")
        return replace(self, site_text=text)
