from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stoveops.process.advice import Valves
from stoveops.process.samples import clean_sample
from stoveops.process.signals import Phase
from stoveops.simulator.baselines import never_move
from stoveops.simulator.battery import START, SimulatedBattery
from stoveops.simulator.designs import DEMO, DESIGNS
from stoveops.simulator.fleet import Fleet
from stoveops.simulator.recording import drive


def test_a_seed_repeats_exactly_and_another_differs():
    first, again, other = (list(drive(SimulatedBattery(DEMO, seed), 0.2)) for seed in (1, 1, 2))
    assert first == again
    assert first != other


def test_the_weather_does_not_depend_on_the_controller():
    batteries = SimulatedBattery(DEMO, 1), SimulatedBattery(DEMO, 1)
    fired, left = list(drive(batteries[0], 2)), list(drive(batteries[1], 2, never_move))
    assert fired != left
    assert batteries[0].supply.fuel == batteries[1].supply.fuel
    for one, other in zip(fired[-1].readings, left[-1].readings, strict=True):
        assert (one.phase, one.blast_flow) == (other.phase, other.blast_flow)


@settings(max_examples=25)
@given(st.sampled_from(list(DESIGNS)), st.integers(0, 10**9))
def test_it_starts_warm_and_staggered_at_any_time(name, seconds):
    design, start = DESIGNS[name], datetime(2001, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    sample = SimulatedBattery(design, 0, start).step()
    assert sample.time == start + timedelta(seconds=design.site.battery.sample_seconds)
    assert clean_sample(sample, design.site) == sample
    assert 1 <= sum(reading.phase is Phase.ON_BLAST for reading in sample.readings) <= 2
    for reading in sample.readings:
        assert 1100 < reading.dome_temp < design.site.limits.dome_max
        assert 170 < reading.waste_gas_temp < design.site.limits.waste_gas_max


def test_a_valve_strokes_at_its_own_speed_and_then_stays_put():
    battery = SimulatedBattery(DEMO)
    assert battery.move("S2", Valves(gas=78))
    positions = [battery.step().readings[1].gas_valve for _ in range(50)]
    assert positions[:3] == [64.7, 71.3, 78]
    assert set(positions[3:]) == {78}


def test_a_small_reversal_moves_the_shaft_but_not_the_flow():
    battery = SimulatedBattery(DEMO)
    valve, seen = battery.stoves["S2"].gas_valve, []
    for position in (60, 59.6, 59):
        battery.move("S2", Valves(gas=position))
        assert battery.step().readings[1].gas_valve == position
        seen.append(valve.conductance)
    assert seen[0] == pytest.approx(seen[1])
    assert seen[2] < 0.995 * seen[1]


def test_the_plc_refuses_a_move_off_gas_and_lights_off_to_its_presets():
    battery = SimulatedBattery(DEMO)
    assert not battery.move("S1", Valves(gas=40))
    lit = [s.readings[0] for s in drive(battery, 1, never_move) if s.readings[0].gas_valve]
    assert {reading.phase for reading in lit} == {Phase.ON_GAS}
    assert lit[0].gas_valve < 10
    assert (lit[-1].gas_valve, lit[-1].air_valve) == (58, 62)


def test_the_dome_reading_answers_a_move_late_and_slowly():
    still, moved = SimulatedBattery(DEMO), SimulatedBattery(DEMO)
    moved.move("S2", Valves(gas=52))
    gaps = [
        abs(moved.step().readings[1].dome_temp - still.step().readings[1].dome_temp)
        for _ in range(30)
    ]
    assert gaps[:3] == [0, 0, 0]
    assert 0 < gaps[6] < gaps[-1] / 2


def test_a_fleet_runs_many_batteries_on_one_clock():
    fleet = Fleet([DEMO, DESIGNS["worn"]], count=20)
    samples = fleet.advance(15)
    assert len(samples) == 10 * 5 + 10 * 3
    latest = dict(samples)
    assert set(latest) == {battery.site.battery.slug for battery in fleet.batteries.values()}
    assert {sample.time for sample in latest.values()} == {START + timedelta(seconds=15)}
    assert len({sample.readings[0].phase for sample in latest.values()}) > 1
