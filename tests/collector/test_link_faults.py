"""Each fault is shown, writes nothing stale or twice (see `rig`), and reading resumes unaided."""

from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.utils import timezone

from stoveops.control.models import Command
from stoveops.links import watch
from stoveops.links.handshake import Result, ahead
from stoveops.plant.models import Reading
from stoveops.process.signals import Phase
from stoveops.simulator.faults import Fault, FaultKind
from tests.collector.rig import wait_for_ticks
from tests.support.plc import BURNING, MQTT, OPCUA, PATIENT_TIMES
from tests.support.programs import wait_until

every_protocol = pytest.mark.parametrize("protocol", ["modbus", OPCUA, MQTT])
patient = pytest.mark.parametrize("times", [PATIENT_TIMES], ids=["patient"])


@every_protocol
def test_a_cut_link_and_then_a_silent_one(rig):
    for damage in (rig.cable.cut, rig.cable.silence):
        rig.start_idle_auto()
        rig.call(damage)
        wait_until(lambda: rig.link["problem"], "the problem")
        assert rig.outcome(rig.issue()).status in ("refused", "expired")
        rig.call(rig.cable.mend)
        rig.check_only_a_new_command_is_written()
    assert len(rig.plant.received) == 2
    wait_until(lambda: rig.cable.open_connections == 1, "the abandoned connections to close")


@pytest.mark.parametrize("protocol", ["modbus", MQTT])
def test_a_frozen_gateway(rig):
    rig.start_idle_auto()
    rig.call(rig.plc.freeze, True)
    rig.wait_for_problem(watch.HEARTBEAT_STOPPED)
    stored = Reading.objects.count()
    assert rig.outcome(rig.issue()).status == "refused"
    wait_until(lambda: not rig.plc.hears_heartbeat, "the PLC's watchdog")
    assert Reading.objects.count() == stored
    rig.call(rig.plc.freeze, False)
    rig.check_only_a_new_command_is_written()


def test_frozen_measurements_under_a_live_heartbeat(rig):
    rig.start_idle_auto()
    rig.plant.process.close()
    rig.wait_for_problem(watch.FROZEN)
    assert rig.outcome(rig.issue()).note == watch.FROZEN
    assert (rig.mode, rig.plant.received) == ("advisory", [])


@every_protocol
def test_a_plc_restart(rig):
    rig.start_idle_auto()
    assert rig.outcome(rig.issue()).status == "confirmed"
    rig.plant.power_off()
    rig.wait_for_problem("is down")
    rig.plant.power_on()
    rig.wait_for_recovery()
    assert rig.link["blocked"]
    rig.check_only_a_new_command_is_written()
    assert len(rig.plant.received) == 2


@every_protocol
@patient
def test_one_bad_tag_spoils_no_other_and_stops_more_gas(rig):
    rig.arm()
    rig.call(rig.plc.broken.add, f"{BURNING}.dome_temp")
    wait_until(lambda: rig.shown.bad == ("dome_temp",), "the bad tag")
    assert rig.shown.waste_gas_temp and not rig.link["problem"]
    assert "dome temperature is missing" in str(rig.outcome(rig.issue(move=0.8)).note)
    rig.call(rig.plc.broken.clear)
    wait_until(lambda: rig.shown.dome_temp, "the tag to return")
    assert rig.plant.received == []


def test_a_late_reply_is_never_taken_for_a_new_one(rig):
    rig.start_idle_auto()
    rig.call(rig.cable.replies.clear)
    rig.wait_for_problem("no answer")
    rig.call(rig.plc.battery.inject, Fault(FaultKind.DRIFT, BURNING, "air_flow", -0.5, ramp=0))
    wait_until(lambda: rig.plant.reading().air_flow < 25_000, "the flow to change")
    since_ms = timezone.now().timestamp() * 1000
    rig.call(rig.cable.mend)
    rig.wait_for_recovery()
    flows = Reading.objects.filter(stove=rig.stove, time_ms__gte=since_ms).values_list("air_flow")
    assert max(flows)[0] < 25_000


@every_protocol
def test_a_write_whose_reply_is_lost_is_unknown_and_not_repeated(rig):
    rig.start_idle_auto()
    rig.plc.report = lambda _: rig.cable.replies.clear()
    assert rig.outcome(rig.issue()).status == "unknown"
    rig.plc.report = lambda _: None
    assert rig.link["commands"][BURNING]["status"] == "unknown"
    rig.call(rig.cable.mend)
    rig.check_only_a_new_command_is_written()
    assert [each.result for each in rig.plant.received] == [Result.ACCEPTED] * 2


@pytest.mark.parametrize("protocol", ["modbus", MQTT])
def test_a_write_that_is_held_up_expires_in_the_plc(rig, protocol):
    rig.start_idle_auto()
    target = rig.plc.battery.stoves[BURNING].gas_valve.target
    if protocol == "modbus":
        rig.at_the_next_command(rig.cable.requests.clear)
    else:
        rig.call(rig.cable.requests.clear)
    assert rig.outcome(rig.issue()).status == "unknown"
    beat = rig.plc.heartbeat
    wait_until(lambda: ahead(rig.plc.heartbeat, beat) > 20, "the expiry")
    rig.call(rig.cable.mend)
    assert [each.result for each in wait_until(lambda: rig.plant.received)] == [Result.EXPIRED]
    assert rig.plc.battery.stoves[BURNING].gas_valve.target == target
    rig.check_only_a_new_command_is_written()


@patient
def test_a_phase_change_between_approval_and_write(rig):
    rig.start_idle_auto()
    rig.call(rig.plc.battery.inject, Fault(FaultKind.FURNACE_STOP))
    wait_until(lambda: rig.plant.reading().phase is Phase.BOTTLED, "the stop")
    ended = rig.outcome(rig.issue())
    assert (ended.status, "not on gas" in str(ended.note)) == ("refused", True)
    assert Result.ACCEPTED not in [each.result for each in rig.plant.received]


@patient
def test_a_phase_change_after_the_last_check_is_refused_by_the_plc_and_auto_goes_on(rig):
    def trip():
        rig.plc.battery.inject(Fault(FaultKind.FURNACE_STOP))
        rig.plc.step()

    rig.start_idle_auto()
    rig.at_the_next_command(trip)
    assert rig.outcome(rig.issue()).status == "refused"
    assert [each.result for each in rig.plant.received] == [Result.NOT_ON_GAS]
    assert rig.mode == "auto"


@pytest.mark.parametrize("hours", [1, -1])
def test_a_clock_jump(rig, monkeypatch, hours):
    rig.start_idle_auto()
    true_now = timezone.now
    monkeypatch.setattr(timezone, "now", lambda: true_now() + timedelta(hours=hours))
    monkeypatch.setattr("stoveops.links.modbus.datetime", Mock(now=lambda _: timezone.now()))
    rig.issue()
    rig.wait_for_problem(watch.CLOCK_JUMPED)
    wait_until(lambda: not Command.objects.filter(status="pending"), "the command's end")
    assert rig.plant.received == []
    wait_for_ticks(rig.battery)
    rig.check_only_a_new_command_is_written()
