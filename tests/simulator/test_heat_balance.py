import numpy as np
import pytest

from stoveops.process.combustion import SECONDS_PER_HOUR
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.design import StoveDesign
from stoveops.simulator.designs import DEMO, DESIGNS
from stoveops.simulator.recording import drive
from stoveops.simulator.sequence import Sequence
from stoveops.simulator.warm_start import run_cycle, steady_bricks, warm_bricks


def stored(battery):
    return sum(s.bricks.checkerwork.stored_heat(s.bricks.layers) for s in battery.stoves.values())


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_heat_in_equals_heat_out_plus_heat_stored(design):
    """Heat in comes from the flows, and the blast's from the main: neither from the bricks."""
    battery = SimulatedBattery(design, seed=1)
    before, heat_in, blast = stored(battery), 0.0, 0.0
    seconds = design.site.battery.sample_seconds
    for _ in drive(battery, hours=5):
        fuel = battery.supply.fuel
        blast += battery.truth().blast_heat * seconds
        for stove in battery.stoves.values():
            if stove.flame:
                gas = stove.gas_flow * (fuel.gas_heat + stove.flame.burnt * fuel.heating_value)
                heat_in += (gas + stove.air_flow * fuel.air_heat) * seconds / SECONDS_PER_HOUR
    lost = sum(s.bricks.flue_heat + s.bricks.shell_heat for s in battery.stoves.values())
    assert blast + lost + stored(battery) - before == pytest.approx(heat_in, rel=0.003)
    assert 0.72 < blast / (heat_in - stored(battery) + before) < 0.85


def test_twice_the_layers_hardly_change_the_temperatures():
    usual, fine = (steady_bricks(DEMO, StoveDesign(), layers) for layers in (24, 48))
    assert usual.waste_gas_temp == pytest.approx(fine.waste_gas_temp, abs=6)
    assert usual.outlet_temp == pytest.approx(fine.outlet_temp, abs=3)


def test_a_finer_clock_hardly_changes_the_temperatures(monkeypatch):
    def waste_gas_and_dome():
        samples = drive(SimulatedBattery(DEMO), hours=3, decide=lambda sample: {})
        return [(r.waste_gas_temp, r.dome_temp) for sample in samples for r in sample.readings]

    usual = waste_gas_and_dome()
    monkeypatch.setattr("stoveops.simulator.bricks.STEP_SECONDS", 3.0)
    errors = np.abs(np.subtract(usual, waste_gas_and_dome()))
    assert 0 < errors.mean() < 0.7
    assert np.percentile(errors, 99) < 3  # the rest is in the seconds while the valves stroke


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_the_warm_start_is_at_cyclic_steady_state(design):
    sequence = Sequence(design.site.battery, 0.0, 0.0, float)
    bricks = warm_bricks(design, design.stoves[1], sequence, 0.0)
    before = list(bricks.layers)
    run_cycle(bricks, design, design.stoves[1], sequence, sequence.cycle)
    assert bricks.layers == pytest.approx(before, abs=1.0)
