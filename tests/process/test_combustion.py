import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stoveops.process.combustion import (
    Gas,
    air_heat,
    best_air_supply,
    burn,
    flue_oxygen,
    prepare,
)

GAS = Gas(co=0.24, h2=0.025, co2=0.205, h2o=0.0)
FUEL = prepare(GAS, 180, 180, mixing=0.02)


def flame_at(supply, fuel=FUEL):
    return burn(fuel, 50_000, 50_000 * supply * fuel.air_demand)


def test_heating_value_and_air_demand_follow_from_the_composition():
    assert FUEL.heating_value == pytest.approx(3301, abs=1)
    assert FUEL.air_demand == pytest.approx(0.631, abs=0.001)


def test_air_holds_its_tabulated_heat():
    assert air_heat(200) == pytest.approx(200 * 1.307, rel=0.005)
    assert air_heat(1200) == pytest.approx(1200 * 1.433, rel=0.01)


def test_the_flame_peaks_just_lean_of_stoichiometric():
    best = best_air_supply(FUEL)
    assert 1.0 < best < 1.02
    assert 1400 < flame_at(best).temp < 1460
    others = flame_at(np.linspace(0.7, 1.4, 701)).temp
    assert flame_at(best).temp >= others.max()


def test_rich_firing_costs_more_than_lean_and_leaves_fuel_unburnt():
    rich, lean = flame_at(0.9), flame_at(1.1)
    assert rich.temp < lean.temp - 15
    assert rich.burnt == pytest.approx(0.9, abs=0.002)
    assert lean.burnt > 0.998


def test_one_point_of_co_is_worth_about_27_degrees():
    richer = prepare(Gas(0.25, 0.025, 0.195, 0.0), 180, 180, 0.02)
    assert flame_at(1.01, richer).temp - flame_at(1.01).temp == pytest.approx(27, abs=3)


def test_excess_air_shows_as_flue_oxygen():
    air = 1.1 * FUEL.air_demand
    # 0.1 x 0.1325 Nm³ of oxygen is left in 1 + 0.694 - 0.1325 Nm³ of flue gas.
    assert flue_oxygen(FUEL, 1.0, air, 1.0) == pytest.approx(0.848, abs=0.002)


@given(st.floats(1, 1e5), st.floats(0, 1e5), st.floats(0, 0.2))
def test_the_flame_holds_exactly_the_heat_put_in(gas, air, mixing):
    fuel = prepare(GAS, 180, 180, mixing)
    flame = burn(fuel, gas, air)
    assert 0 <= flame.burnt <= min(1, air / gas / fuel.air_demand) + 1e-9
    put_in = gas * (fuel.gas_heat + flame.burnt * fuel.heating_value) + air * fuel.air_heat
    assert (flame.a + flame.b * flame.temp) * flame.temp == pytest.approx(put_in / 3600)
