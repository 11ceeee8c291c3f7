import pytest

from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.trial import decider
from stoveops.process.trial import run_trial
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.recording import reference_expert
from tests.support.rig import Rig, site_with

# The first four rows of Table 2 in the case-based paper. Its dome target is 1285 °C.
COLUMNS = ("dome_temp", "waste_gas_temp", "gas_flow", "air_flow", "gas_pressure")
TABLE_2 = [
    (1284.5, 252.1, 20904.0, 10191.0, 5.06),
    (1284.2, 252.7, 21100.0, 9971.0, 5.13),
    (1283.8, 253.2, 21372.0, 9858.0, 5.20),
    (1283.0, 253.1, 21538.0, 9940.0, 5.21),
]


def test_a_falling_dome_with_rising_gas_flow_gets_less_gas_and_never_more():
    rig = Rig(site=site_with(dome_target=1285))
    rows = [dict(zip(COLUMNS, row, strict=True)) for row in TABLE_2]
    lead_in = [{name: value + 0.01 * (n % 3) for name, value in rows[0].items()} for n in range(25)]
    outcomes = [rig.tick(gas_valve=51.0, air_valve=60.0, **row) for row in lead_in + rows]
    assert all(write.gas < 51 for write in rig.writes)
    assert outcomes[-1].write.gas < 51 and "Less gas" in str(outcomes[-1].reason)


def test_it_holds_the_ratio_that_it_finds_through_a_change_of_pressure():
    rig = Rig().settled()
    rig.signals["gas_pressure"] = 5.8
    rig.run(30)
    assert rig.gas < 53 and rig.ratio == pytest.approx(0.5, rel=0.025)


@pytest.mark.parametrize("best", [0.46, 0.54])
def test_it_climbs_to_the_hottest_dome_from_either_side(best):
    rig = Rig().settled()
    for _ in range(800):
        hottest = 1330 - 500 * abs(rig.ratio / best - 1)
        rig.signals["dome_temp"] += 0.1 * (hottest - rig.signals["dome_temp"])
        rig.tick()
    assert rig.ratio == pytest.approx(best, rel=0.035)


def test_it_caps_the_dome_on_the_lean_side():
    rig = Rig().settled()
    for _ in range(600):
        hottest = 1375 - 400 * abs(rig.ratio / 0.5 - 1)
        rig.signals["dome_temp"] += 0.02 * (hottest - rig.signals["dome_temp"])
        outcome = rig.tick()
    assert rig.signals["dome_temp"] == pytest.approx(1350, abs=3)
    assert rig.ratio > 0.52 and "lean" in str(outcome.reason)


@pytest.mark.parametrize("name", ["compact", "worn"])
def test_uncommissioned_it_is_near_the_reference_expert(name):
    design = DESIGNS[name].with_dome_out_of_reach()
    ours, reference = (
        run_trial(SimulatedBattery(design, seed=11), decide, hours=4)
        for decide in (decider(Setup(design.site), Orders()), reference_expert(design))
    )
    assert ours.flame_loss <= 1.5 * reference.flame_loss
    assert not ours.breaches
