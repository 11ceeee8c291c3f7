from datetime import timedelta

import pytest
from django.utils import timezone

from stoveops.collector.faults import clear_faults, inject_fault, list_faults
from stoveops.collector.models import LinkState
from stoveops.control.intake import receive
from stoveops.control.models import LinkStatus
from stoveops.links.simulated import hand_over
from stoveops.plant.models import Reading
from stoveops.plant.sites import save_site
from stoveops.process.errors import InputError
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.faults import Fault, FaultKind
from tests.collector.rig import collecting, panel_of, wait_for_ticks
from tests.support.plc import Plant
from tests.support.programs import wait_until


@pytest.fixture
def demo(transactional_db):
    return save_site(DEMO.site_text + '[link]\nprotocol = "simulated"\nspeed = 30\n', "tests")


def times_ms(battery):
    readings = Reading.objects.filter(stove=battery.stoves_by_name["S1"]).order_by("time_ms")
    return list(readings.values_list("time_ms", flat=True))


def test_it_continues_from_a_simulator_that_made_the_history_and_after_a_restart(demo):
    simulator = SimulatedBattery(DEMO, 3, timezone.now() + timedelta(hours=1))
    receive(demo, [simulator.step() for _ in range(5)])
    hand_over(demo.slug, simulator)
    with collecting():
        wait_for_ticks(demo, 3)
    times = times_ms(demo)
    assert len(times) >= 8
    assert times == list(range(times[0], times[-1] + 1, 3000))

    hand_over(demo.slug, SimulatedBattery(DEMO))  # far behind what is stored, so not used
    with collecting():
        wait_for_ticks(demo)
    assert times_ms(demo)[len(times)] == times[-1] + 3000


def test_faults_start_end_and_run_out(demo, engineer):
    def bad():
        return panel_of(demo)["stoves"]["S2"]["finding"]["reading"].bad

    with collecting():
        wait_for_ticks(demo)
        key = inject_fault(demo, Fault(FaultKind.OPEN_THERMOCOUPLE, "S2"), engineer)
        inject_fault(demo, Fault(FaultKind.LEAN_GAS, duration=6), engineer)
        wait_until(lambda: bad() == ("dome_temp",), "the fault")
        wait_until(lambda: list(list_faults(demo)) == [key], "the lean gas to pass")
        clear_faults(demo, engineer, key)
        wait_until(lambda: not bad(), "the fault to end")


def test_its_mixer_follows_a_supervisors_set_point(demo):
    hand_over(demo.slug, simulator := SimulatedBattery(DEMO, 0, timezone.now()))
    with collecting():
        wait_for_ticks(demo)
        assert simulator.set_point == 1170
        demo.set_point_changes.create(time_ms=panel_of(demo)["time_ms"], set_point=1150)
        wait_until(lambda: simulator.set_point == 1150, "the mixer")


def test_a_real_battery_takes_no_fault(battery, engineer):
    with pytest.raises(InputError, match="only into a simulated"):
        inject_fault(battery, Fault(FaultKind.LEAN_GAS), engineer)


def test_it_is_polled_while_another_link_hangs(demo):
    with Plant("modbus", times={"timeout_seconds": 30}, stepping=False) as dead:
        dead.call(dead.cable.silence)
        hanging = save_site(dead.site_text, "tests")
        with collecting():
            wait_until(lambda: dead.cable.sent, "the request that hangs")
            wait_for_ticks(demo, 5)
            assert LinkState.objects.get(battery=hanging).polled_at is None
            assert not LinkStatus.objects.get(battery=hanging).problem  # it is still waiting
