import pytest
from django.core.exceptions import PermissionDenied

from stoveops.audit.models import AuditEntry
from stoveops.control import modes
from stoveops.control.changes import Refused
from stoveops.control.loop.orders import Mode
from stoveops.control.models import AdviceRecord, Command
from stoveops.process.errors import InputError


@pytest.fixture
def in_auto(rig, supervisor):
    """The valve is off its place, so auto has moves to make."""
    rig.enable_writes()
    rig.upset(by=4)
    modes.start_auto(rig.stove, supervisor, minutes=10, gas=(20, 95))
    return rig


def test_auto_moves_the_valve_only_within_its_envelope(in_auto, supervisor):
    rig, start = in_auto, in_auto.reading.gas_valve
    modes.start_auto(rig.stove, supervisor, minutes=10, gas=(start - 1.5, start + 5))
    for _ in range(20):
        rig.feed()
        rig.write_commands()
    assert start - 1.6 <= rig.reading.gas_valve <= start - 1
    assert {command.stove for command in Command.objects.all()} == {rig.stove}
    assert Command.objects.first().grounds["authorised_by"] == "supervisor"


def test_a_stale_sample_never_causes_a_move(in_auto):
    in_auto.feed(late=9)
    assert not Command.objects.exists()
    in_auto.feed()
    assert Command.objects.exists()


def test_any_operator_leaves_auto_and_its_waiting_step_is_dropped(in_auto, operator):
    in_auto.feed()
    modes.leave_auto(in_auto.stove, operator)
    assert in_auto.control.mode == "advisory"
    assert Command.objects.get().status == "refused"
    assert AuditEntry.objects.first().user == "operator"


def test_auto_ends_with_its_time(in_auto, supervisor):
    modes.start_auto(in_auto.stove, supervisor, minutes=1, gas=(20, 95))
    for _ in range(21):
        in_auto.feed()
    assert in_auto.control.mode == "advisory"
    assert "time is over" in in_auto.control.note


def test_auto_does_not_resume_after_the_loop_has_stopped(in_auto):
    in_auto.feed(10)
    assert in_auto.control.mode == "advisory"
    assert not Command.objects.exists()


def test_auto_needs_writing_a_sound_envelope_and_a_supervisor(rig, supervisor, operator):
    with pytest.raises(Refused, match=r"(?i)writing"):
        modes.start_auto(rig.stove, supervisor, 10, (40, 70))
    rig.enable_writes()
    for minutes, gas in [(0, (40, 70)), (9999, (40, 70)), (10, (70, 40)), (10, (0, 100))]:
        with pytest.raises(InputError):
            modes.start_auto(rig.stove, supervisor, minutes, gas)
    with pytest.raises(InputError):
        modes.set_mode(rig.stove, Mode.AUTO, supervisor)
    with pytest.raises(PermissionDenied):
        modes.start_auto(rig.stove, operator, 10, (40, 70))
    assert rig.control.mode == "advisory"


def test_shadow_only_records_advice(rig, supervisor):
    rig.enable_writes()
    rig.upset()
    modes.set_mode(rig.stove, Mode.SHADOW, supervisor)
    rig.feed(20)
    assert rig.control.recommendation is None
    assert not Command.objects.exists()
    recorded = AdviceRecord.objects.filter(stove=rig.stove, mode="shadow")
    assert recorded.count() == 20
    assert recorded.last().expert < rig.reading.gas_valve


def test_a_controller_must_be_in_service_to_be_chosen(rig, engineer):
    with pytest.raises(InputError, match="no 'rl' controller"):
        modes.choose_controllers(rig.stove, "expert", "rl", engineer)


def test_each_change_of_mode_or_controller_is_audited(in_auto, supervisor, engineer):
    modes.choose_controllers(in_auto.stove, "expert", "expert", engineer)
    modes.set_mode(in_auto.stove, Mode.SHADOW, supervisor)
    entries = AuditEntry.objects.filter(action__in=["mode", "controller"], stove=in_auto.name)
    assert [(it.user, it.detail["after"]) for it in entries.order_by("pk")] == [
        ("supervisor", "auto"),
        ("engineer", {"main": "expert", "fallback": "expert"}),
        ("(system)", "advisory"),
        ("supervisor", "shadow"),
    ]
