from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connections

from stoveops.audit.models import AuditEntry
from stoveops.control import decisions
from stoveops.control.changes import Refused
from stoveops.control.models import Command, Decision, Recommendation
from stoveops.process.advice import Valves
from stoveops.process.errors import InputError
from stoveops.process.signals import Phase


def test_a_recommendation_stands_long_enough_to_read_and_moves_nothing(rig):
    rig.enable_writes()
    standing = rig.upset()
    while (rig.now - standing.created_at).total_seconds() < 27:
        rig.feed()
        assert rig.control.recommendation == standing
    assert not Command.objects.exists()


def test_an_approved_target_is_reached_in_guarded_steps_and_audited(rig, supervisor):
    rig.enable_writes()
    standing = rig.upset()
    decision = decisions.approve(standing, supervisor)
    assert Command.objects.count() == 1, "the first step leaves without waiting for a tick"
    for _ in range(20):
        for command in Command.objects.filter(status="pending"):
            assert abs(command.gas_valve - rig.reading.gas_valve) <= 1.001
        rig.write_commands()
        rig.feed()
    decision.refresh_from_db()
    assert decision.status == "done"
    assert Command.objects.count() > 1
    assert rig.reading.gas_valve == pytest.approx(standing.gas_valve, abs=0.5)
    entry = AuditEntry.objects.get(action="approve")
    assert (entry.user, entry.stove) == ("supervisor", rig.name)
    assert entry.detail["inputs"]["dome_temp"] > 1000
    assert "revision" in entry.detail["versions"]


def test_with_writing_off_an_approval_is_an_instruction(rig, supervisor):
    standing = rig.upset()
    decisions.approve(standing, supervisor)
    rig.feed()
    assert rig.panel["stoves"][rig.name]["decision"]["by_hand"]
    rig.enable_writes()
    rig.feed()
    assert not Command.objects.exists(), "it was approved as a move by hand"
    rig.plant.move(rig.name, standing.valves)
    rig.feed(5)
    assert Decision.objects.get().status == "done"


def test_an_override_needs_a_reason_and_passes_the_guard(rig, supervisor):
    rig.enable_writes()
    standing = rig.upset()
    nearby = Valves(gas=round(rig.reading.gas_valve - 0.8, 1))
    for target, reason in [(nearby, " "), (Valves(), "why"), (Valves(gas=float("nan")), "why")]:
        with pytest.raises(InputError, match="An override needs"):
            decisions.override(standing, supervisor, target, reason)
    for gas in (99, 90, 25):
        with pytest.raises(Refused):
            decisions.override(standing, supervisor, Valves(gas=gas), "far outside the bounds")
    assert not Decision.objects.exists()
    decisions.override(standing, supervisor, nearby, "smoke at the stack")
    assert Command.objects.get().gas_valve == pytest.approx(nearby.gas, abs=0.2)
    assert "smoke at the stack" in AuditEntry.objects.get(action="override").summary


def test_a_rejection_brings_a_quiet_minute(rig, supervisor):
    decisions.reject(rig.upset(), supervisor)
    assert AuditEntry.objects.get(action="reject").user == "supervisor"
    rig.feed(15)
    assert rig.control.recommendation is None
    rig.feed(10)
    assert rig.control.recommendation is not None


@pytest.mark.parametrize("role", ["operator", "engineer"])
def test_only_a_supervisor_decides(rig, request, role):
    with pytest.raises(PermissionDenied):
        decisions.approve(rig.upset(), request.getfixturevalue(role))


@pytest.mark.parametrize(
    ("meanwhile", "refusal"),
    [
        (lambda rig: rig.wait(10), "stale"),
        (lambda rig: rig.wait(121), "expired"),
        (lambda rig: rig.feed(45), "no longer stands"),
        (lambda rig: rig.feed(phase=Phase.CHANGEOVER), "withdrawn"),
        (lambda rig: rig.feed(gas_pressure=3.5), "pressure|withdrawn"),
    ],
)
def test_an_approval_is_refused_when_things_have_changed(rig, supervisor, meanwhile, refusal):
    rig.enable_writes()
    standing = rig.upset()
    meanwhile(rig)
    with pytest.raises(Refused, match=refusal):
        decisions.approve(standing, supervisor)
    assert not Command.objects.exists()


def test_an_approval_does_not_outlive_the_burn(rig, supervisor):
    rig.enable_writes()
    decisions.approve(rig.upset(), supervisor)
    rig.feed(phase=Phase.CHANGEOVER)
    assert Decision.objects.get().status == "cancelled"
    assert not Command.objects.filter(status="pending").exists()


@pytest.mark.django_db(transaction=True)
def test_approvals_at_once_act_once(rig, supervisor):
    rig.enable_writes()
    standing = rig.upset()

    def approve(_):
        try:
            return bool(decisions.approve(Recommendation.objects.get(pk=standing.pk), supervisor))
        except Refused:
            return False
        finally:
            connections.close_all()

    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(approve, range(4))) == 1
    assert (Decision.objects.count(), Command.objects.count()) == (1, 1)
