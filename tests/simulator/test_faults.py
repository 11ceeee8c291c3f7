import msgspec
import numpy as np
import pytest

from stoveops.process.advice import Valves
from stoveops.process.errors import InputError
from stoveops.process.history import history_from_samples
from stoveops.process.signals import Phase
from stoveops.simulator.baselines import never_move
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.faults import Fault, FaultKind
from stoveops.simulator.recording import drive


def broken(*faults):
    """At the start S1 blows, and S3 burns for another 94 minutes."""
    battery = SimulatedBattery(DEMO, seed=3)
    for fault in faults:
        battery.inject(fault)
    return battery


def record(battery, minutes=20, stove="S3"):
    return history_from_samples(drive(battery, minutes / 60, never_move))[stove]


def phases(battery, minutes):
    return [reading.phase for reading in [*drive(battery, minutes / 60)][-1].readings]


@pytest.fixture(scope="module")
def healthy():
    return record(broken())


def test_a_frozen_meter_holds_its_value_until_the_fault_runs_out(healthy):
    flow = record(broken(Fault(FaultKind.FROZEN, "S3", duration=300)))["gas_flow"]
    assert set(flow[:100]) == {healthy["gas_flow"][0]}
    assert (flow[100:] == healthy["gas_flow"][100:]).all()


def test_a_drifting_meter_goes_a_quarter_low_in_15_minutes(healthy):
    share = record(broken(Fault(FaultKind.DRIFT, "S3")))["gas_flow"] / healthy["gas_flow"]
    assert share[[149, 299, 399]] == pytest.approx([0.875, 0.75, 0.75])


def test_a_dead_meter_reads_zero_on_its_own_stove_only(healthy):
    assert not record(broken(Fault(FaultKind.DEAD, "S3", "air_flow")))["air_flow"].any()
    elsewhere = record(broken(Fault(FaultKind.DEAD, "S2", "air_flow")))
    assert (elsewhere["air_flow"] == healthy["air_flow"]).all()


def test_spikes_strike_about_one_sample_in_twenty(healthy):
    share = record(broken(Fault(FaultKind.SPIKES, "S3")))["gas_flow"] / healthy["gas_flow"]
    assert set(share.round(3)) == {1, 1.5}
    assert 0.02 < np.mean(share > 1) < 0.09


def test_an_open_thermocouple_reads_zero_and_full_scale_which_are_cleaned_away():
    battery = broken(Fault(FaultKind.OPEN_THERMOCOUPLE, "S3"))
    assert {battery.step_raw().readings[2].dome_temp for _ in range(300)} == {0, 3276.7, -3276.8}
    reading = battery.step().readings[2]
    assert (reading.dome_temp, reading.bad) == (None, ("dome_temp",))


def test_with_no_flow_meters_the_flows_are_missing_and_not_bad():
    for reading in broken(Fault(FaultKind.NO_FLOW_METERS)).step().readings:
        assert (reading.gas_flow, reading.air_flow, reading.bad) == (None, None, ())


def test_a_sticking_valve_slips_only_when_pushed_far_enough_or_repaired():
    fault = Fault(FaultKind.STICKING_VALVE, "S3", size=3)
    battery = broken(fault)

    def ordered(position):
        battery.move("S3", Valves(gas=position))
        return battery.step().readings[2].gas_valve

    assert [ordered(60), ordered(62), ordered(61)] == [58, 62, 62]
    battery.clear(fault)
    assert battery.step().readings[2].gas_valve == 61


def test_a_stuck_valve_still_shuts_at_the_changeover():
    stove = record(broken(Fault(FaultKind.STICKING_VALVE)), minutes=40, stove="S2")
    assert (stove["gas_flow"][0] > 0, stove["gas_flow"][-1]) == (True, 0)


def test_a_pressure_dip_starves_the_burners(healthy):
    dipped = record(broken(Fault(FaultKind.PRESSURE_DIP)))
    assert dipped["gas_flow"][20:] / healthy["gas_flow"][20:] == pytest.approx(0.65**0.5, abs=0.01)


def test_a_deep_dip_trips_the_burners_which_relight_after_a_purge():
    battery = broken(Fault(FaultKind.PRESSURE_DIP, size=0.8, duration=300))
    assert phases(battery, 5) == [Phase.ON_BLAST, Phase.BOTTLED, Phase.BOTTLED]
    assert battery.stoves["S3"].gas_flow == 0
    assert phases(battery, 1)[2] is Phase.BOTTLED
    assert phases(battery, 2) == [Phase.ON_BLAST, Phase.ON_GAS, Phase.ON_GAS]


def test_lean_gas_cools_the_dome_and_lowers_the_best_ratio():
    well, lean = broken(), broken(Fault(FaultKind.LEAN_GAS))
    assert record(lean)["dome_temp"][-1] < record(well)["dome_temp"][-1] - 40
    ratios = [battery.truth().firing["S3"].best_ratio for battery in (lean, well)]
    assert ratios[0] / ratios[1] == pytest.approx(0.85, abs=0.005)


def test_a_furnace_stop_bottles_every_stove_and_holds_the_timetable():
    battery = broken(Fault(FaultKind.FURNACE_STOP))
    assert phases(battery, 90) == [Phase.BOTTLED] * 3
    assert battery.truth().blast_temp is None
    battery.clear()
    assert phases(battery, 5) == [Phase.ON_BLAST, Phase.ON_GAS, Phase.ON_GAS]


def test_a_fault_travels_as_json_and_replaces_its_like():
    sent = msgspec.json.decode(b'{"kind": "drift", "stove": "S1", "size": 0.1}', type=Fault)
    battery = broken(Fault(FaultKind.DRIFT, "S1"), sent)
    assert battery.faults == [Fault(FaultKind.DRIFT, "S1", "gas_flow", 0.1, None, 900)]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Fault("fire"), "Unknown fault"),
        (Fault(FaultKind.DEAD, "S9"), "Unknown stove"),
        (Fault(FaultKind.STICKING_VALVE, signal="dome_temp"), "strikes gas_valve, air_valve"),
        (Fault(FaultKind.PRESSURE_DIP, size=35), "is 0 to 1"),
        (Fault(FaultKind.DEAD, duration=-1), "zero or more"),
    ],
)
def test_an_impossible_fault_is_refused_with_its_cause(fault, cause):
    with pytest.raises(InputError, match=cause):
        broken(fault)
