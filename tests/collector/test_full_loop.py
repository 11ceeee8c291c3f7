import pytest

from stoveops.audit.models import AuditEntry
from stoveops.collector.writing import disable_writing
from stoveops.control import commands, decisions
from stoveops.control.changes import Refused, changing
from stoveops.control.models import Command, Decision, Recommendation
from stoveops.control.modes import leave_auto
from stoveops.links.handshake import APP_HEARTBEAT, Result
from stoveops.plant.sites import save_site
from stoveops.process.advice import Valves
from stoveops.simulator.faults import Fault, FaultKind
from tests.collector.rig import FUNCTION_CODE, collecting, panel_of, wait_for_ticks
from tests.links.sites import MODBUS, site_text
from tests.support.plc import BURNING, MQTT, OPCUA, PATIENT_TIMES
from tests.support.programs import wait_until


@pytest.fixture
def times():
    return PATIENT_TIMES


def overheat(rig):
    """The dome reads past its limit, so the guard asks for less gas at once."""
    size = 1410 / rig.plant.reading().dome_temp - 1
    rig.call(rig.plc.battery.inject, Fault(FaultKind.DRIFT, BURNING, "dome_temp", size, ramp=1))


def standing(rig):
    found = Recommendation.objects.filter(stove=rig.stove, status="standing", controller="guard")
    return wait_until(found.first, "a recommendation")


@pytest.mark.parametrize("protocol", ["modbus", OPCUA, MQTT])
def test_a_decision_and_then_auto_move_the_plcs_valve(rig):
    rig.arm()
    start = rig.plant.reading().gas_valve
    overheat(rig)
    target = round(start - 1.6, 1)
    decision = decisions.override(standing(rig), rig.supervisor, Valves(target), "Gently.")

    wait_until(Decision.objects.filter(pk=decision.pk, status="done").exists, "the move")
    steps = [rig.outcome(command) for command in decision.commands.exclude(sequence=None)]
    assert [step.status for step in steps] == ["confirmed"] * len(steps)
    assert len(rig.plant.received) == len(steps) > 1
    assert rig.plant.received[-1].target.gas == pytest.approx(target, abs=0.3)
    wait_until(lambda: abs(rig.shown.gas_valve - target) < 0.5, "the panel to show the move")

    rig.start_auto()
    wait_until(lambda: rig.plant.reading().gas_valve < target - 0.5, "auto to cut back")
    leave_auto(rig.stove, rig.supervisor)
    assert {each.result for each in rig.plant.received} == {Result.ACCEPTED}


def test_with_writing_off_an_approval_is_an_instruction_and_nothing_is_written(rig):
    rig.start_idle_auto()
    disable_writing(rig.battery, rig.engineer)
    assert rig.mode == "advisory"
    wait_for_ticks(rig.battery)
    beat = rig.call(rig.plc.image)[APP_HEARTBEAT]
    overheat(rig)
    assert decisions.approve(standing(rig), rig.supervisor).by_hand
    assert rig.outcome(rig.issue()).note == commands.WRITING_OFF
    wait_for_ticks(rig.battery)
    assert rig.plant.received == []
    assert rig.call(rig.plc.image)[APP_HEARTBEAT] == beat


def test_without_the_permissive_auto_ends_and_approvals_are_refused(rig):
    rig.start_idle_auto()
    rig.call(rig.plc.remote.clear)
    wait_until(lambda: rig.mode == "advisory", "auto to end")
    overheat(rig)
    with pytest.raises(Refused, match="does not grant remote"):
        decisions.approve(standing(rig), rig.supervisor)
    assert rig.plant.received == []


@pytest.mark.parametrize("times", [PATIENT_TIMES | {"confirm_seconds": 0.5}])
def test_a_valve_that_does_not_follow_is_not_confirmed(rig):
    rig.start_idle_auto()
    rig.call(rig.plc.battery.inject, Fault(FaultKind.STICKING_VALVE, BURNING))
    ended = rig.outcome(rig.issue(move=1.2))
    assert (ended.status, rig.mode) == ("unknown", "advisory")
    assert "the gas valve stands at" in rig.link["commands"][BURNING]["note"]
    assert AuditEntry.objects.filter(action="command", stove=BURNING).exists()


def test_a_step_that_is_too_large_never_leaves(rig):
    rig.arm()
    assert rig.outcome(rig.issue(move=5)).status == "refused"
    assert rig.plant.received == []


def test_a_release_returns_the_stove_to_local(rig):
    rig.arm()
    with changing(rig.battery):
        command = commands.release(rig.stove, "The limit cannot be held.")
    assert rig.outcome(command).status == Command.Status.CONFIRMED
    assert rig.plc.remote == {"S1", "S3"}


def test_only_a_changed_link_switches_writing_off(rig):
    rig.start_idle_auto()
    rig.battery.touch()
    wait_for_ticks(rig.battery, 5)
    assert rig.mode == "auto"
    save_site(rig.plant.site_text.replace("device_id = 1", "device_id = 1\nmax_gap = 0"), "tests")
    wait_until(lambda: not rig.link["writes_enabled"], "writing to go off")
    assert AuditEntry.objects.filter(action="writing", summary__contains="link changed").exists()
    wait_for_ticks(rig.battery)


def test_a_site_file_with_a_few_read_tags_is_collected_and_never_written_to(
    transactional_db, plant
):
    tags = '"S1.dome_temp" = { address = 14, type = "float32", order = "CDAB" }\n'
    tags += '"S1.phase" = { address = 24, type = "int16" }'
    battery = save_site(site_text(tags, f"{MODBUS}\nport = {plant.cable.port}"), "tests")
    with collecting():
        wait_for_ticks(battery)
        panel = panel_of(battery)
    reading = panel["stoves"]["S1"]["finding"]["reading"]
    assert reading.dome_temp == pytest.approx(plant.reading("S1").dome_temp, abs=5)
    assert (reading.phase, panel["link"]["problem"]) == ("on_blast", None)
    assert {request[FUNCTION_CODE] for request in plant.cable.sent} == {3}
