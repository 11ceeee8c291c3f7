"""Burn a fuel gas in air: flame temperature, unburnt fuel and flue gas.

Flows are in Nm³/h, temperatures in °C and heat in kJ above 0 °C. Every function uses plain
arithmetic, so it takes floats (fast for one stove) or NumPy arrays (fast for many) alike.
"""

from typing import Any

from msgspec import Struct

Quantity = Any  # a float, or an array of them
OXYGEN_IN_AIR = 0.21
SECONDS_PER_HOUR = 3600.0

# Heat content is (a + b·T)·T kJ/Nm³: lines through the mean heat capacities at 200 and 1,400 °C.
N2_A, N2_B = 1.278, 1.11e-4
O2_A, O2_B = 1.304, 1.54e-4
CO_A, CO_B = 1.283, 1.21e-4
H2_A, H2_B = 1.285, 0.58e-4
CO2_A, CO2_B = 1.699, 4.39e-4
H2O_A, H2O_B = 1.471, 2.55e-4
AIR_A = OXYGEN_IN_AIR * O2_A + (1 - OXYGEN_IN_AIR) * N2_A
AIR_B = OXYGEN_IN_AIR * O2_B + (1 - OXYGEN_IN_AIR) * N2_B
CO_HEATING_VALUE = 12_630.0  # kJ/Nm³, lower
H2_HEATING_VALUE = 10_790.0


class Gas(Struct, frozen=True):
    """Shares by volume. The rest is nitrogen."""

    co: Quantity
    h2: Quantity
    co2: Quantity
    h2o: Quantity

    def stronger(self, factor: Quantity) -> "Gas":
        """This gas with `factor` times the heating value, as when the furnace uses less of it."""
        co, h2 = self.co * factor, self.h2 * factor
        # What the furnace leaves unused it has not oxidised; half of the change is dilution.
        return Gas(co, h2, self.co2 - (co - self.co) / 2, self.h2o)


class Fuel(Struct, frozen=True):
    """A gas at a burner, reduced to the figures that `burn` needs, each per Nm³."""

    heating_value: Quantity  # kJ
    air_demand: Quantity  # Nm³ for complete combustion
    gas_heat: Quantity  # kJ brought in by preheating
    air_heat: Quantity
    a: Quantity  # heat content of the gas, unburnt
    b: Quantity
    burnt_a: Quantity  # what burning adds to it
    burnt_b: Quantity
    mixing: Quantity  # 0 is a perfect burner; more rounds the peak and leaves more CO


class Flame(Struct):
    """What leaves the burner. The stream carries (a + b·T)·T kW at temperature T."""

    temp: Quantity
    burnt: Quantity  # share of the fuel
    a: Quantity
    b: Quantity


def prepare(gas: Gas, gas_temp: Quantity, air_temp: Quantity, mixing: Quantity) -> Fuel:
    co, h2, co2, h2o = gas.co, gas.h2, gas.co2, gas.h2o
    n2 = 1 - co - h2 - co2 - h2o
    oxygen = (co + h2) / 2
    a = co * CO_A + h2 * H2_A + co2 * CO2_A + h2o * H2O_A + n2 * N2_A
    b = co * CO_B + h2 * H2_B + co2 * CO2_B + h2o * H2O_B + n2 * N2_B
    return Fuel(
        heating_value=co * CO_HEATING_VALUE + h2 * H2_HEATING_VALUE,
        air_demand=oxygen / OXYGEN_IN_AIR,
        gas_heat=(a + b * gas_temp) * gas_temp,
        air_heat=air_heat(air_temp),
        a=a,
        b=b,
        burnt_a=co * (CO2_A - CO_A) + h2 * (H2O_A - H2_A) - oxygen * O2_A,
        burnt_b=co * (CO2_B - CO_B) + h2 * (H2O_B - H2_B) - oxygen * O2_B,
        mixing=mixing,
    )


def burn(fuel: Fuel, gas_flow: Quantity, air_flow: Quantity) -> Flame:
    """The adiabatic flame. `gas_flow` must be above zero."""
    supply = air_flow / (gas_flow * fuel.air_demand)
    # The lesser of 1 and the air supply, with the corner rounded by imperfect mixing.
    burnt = (1 + supply - ((1 - supply) ** 2 + supply * fuel.mixing**2) ** 0.5) / 2
    gas, air = gas_flow / SECONDS_PER_HOUR, air_flow / SECONDS_PER_HOUR
    heat = gas * (fuel.gas_heat + burnt * fuel.heating_value) + air * fuel.air_heat
    a = gas * (fuel.a + burnt * fuel.burnt_a) + air * AIR_A
    b = gas * (fuel.b + burnt * fuel.burnt_b) + air * AIR_B
    return Flame(temperature(heat, a, b), burnt, a, b)


def best_air_supply(fuel: Fuel) -> Quantity:
    """Air over stoichiometric air at the hottest flame. It hardly moves with the gas's strength."""
    supply, step, nudge = 1.0, 0.25, 1e-6
    while step > nudge:  # bisection on the sign of the slope
        leaner, richer = (burn(fuel, 1.0, (supply + n) * fuel.air_demand) for n in (nudge, -nudge))
        supply = supply + step * (2 * (leaner.temp > richer.temp) - 1)
        step /= 2
    return supply


def flue_oxygen(fuel: Fuel, gas_flow: Quantity, air_flow: Quantity, burnt: Quantity) -> Quantity:
    """% by volume of the wet flue gas."""
    used = OXYGEN_IN_AIR * fuel.air_demand * burnt * gas_flow  # also how much the gases shrink
    return 100 * (OXYGEN_IN_AIR * air_flow - used) / (gas_flow + air_flow - used)


def air_heat(temp: Quantity) -> Quantity:
    """kJ in one Nm³ of air."""
    return (AIR_A + AIR_B * temp) * temp


def temperature(heat: Quantity, a: Quantity, b: Quantity) -> Quantity:
    """The T at which (a + b·T)·T equals `heat`."""
    return 2 * heat / (a + (a * a + 4 * b * heat) ** 0.5)
