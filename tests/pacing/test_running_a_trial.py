import pytest
from django.conf import settings
from django.core.exceptions import PermissionDenied

from stoveops.audit.models import AuditEntry
from stoveops.control import modes
from stoveops.control.changes import Refused
from stoveops.control.loop.orders import Mode
from stoveops.control.models import AdviceRecord, Command, Recommendation
from stoveops.pacing import trials
from stoveops.pacing.judging import follow_trials
from stoveops.pacing.proof.design import TrialDesign
from stoveops.pacing.reports import report_of
from stoveops.plant.models import Cycle
from stoveops.process.advice import Valves
from stoveops.process.signals import Phase

BRIEF = TrialDesign("expert", "optimizer", washout=1, measured=1, pairs=1)


@pytest.fixture(autouse=True)
def _candidate_first(monkeypatch):
    monkeypatch.setattr(trials, "toss", lambda: True)


def left_out(block):
    return [cycle.left_out for cycle in block.result.cycles]


def test_a_trial_alternates_between_burns_measures_each_and_gives_the_stoves_back(
    works, supervisor
):
    assert "stoveops.pacing.judging.follow_trials" in settings.CHORES
    works.start_auto(supervisor)
    trial = trials.start(works.battery, supervisor, BRIEF)
    works.run(132)

    trial.refresh_from_db()
    assert (trial.why_ended, trial.settled) == (trials.COMPLETE, True)
    for control in works.desk.controls.values():
        assert (control.main, control.mode, control.before_trial) == ("expert", "auto", "")
    for cycle in Cycle.objects.all():
        burn = (cycle.gas_start_ms, cycle.gas_end_ms)
        ticks = AdviceRecord.objects.filter(stove=cycle.stove, time_ms__range=burn)
        assert len({tick.controller for tick in ticks}) == 1
    blocks = list(trial.blocks.all())
    assert [left_out(block) for block in blocks] == [["washout"] * 3 + [None] * 3] * 2
    assert report_of(trial, blocks).steps[0].change == pytest.approx(-5, abs=0.2)
    entries = AuditEntry.objects.filter(action="trial")
    assert entries.get(user="supervisor").detail["design"]["candidate"] == "optimizer"
    assert entries.exclude(stove="").count() == 6


def test_it_moves_nothing_outside_auto_and_counts_no_such_burn(works, supervisor):
    works.start_auto(supervisor)
    for name, mode in zip(works.mains, (Mode.OFF, Mode.SHADOW, Mode.ADVISORY), strict=True):
        modes.set_mode(works.battery.stoves_by_name[name], mode, supervisor)
    works.optimizer.target = Valves(gas=54)
    trial = trials.start(works.battery, supervisor, BRIEF)
    works.run(76)
    assert Recommendation.objects.filter(controller="optimizer").exists()
    assert not Command.objects.exists()
    assert [each.mode for each in works.desk.controls.values()] == ["off", "shadow", "advisory"]
    assert set(left_out(trial.blocks.first())) == {"mode"}


def test_after_an_outage_it_carries_on_from_the_database_and_leaves_out_what_was_spoilt(
    works, supervisor
):
    works.start_auto(supervisor)
    trial = trials.start(works.battery, supervisor, BRIEF)
    works.optimizer.able = False
    works.run(20, chore=lambda battery: None)
    works.optimizer.able, works.held = True, {"blast_flow": None}
    works.feed(60)  # as a backlog, which ends auto
    for _ in range(2):
        follow_trials(works.battery)
    assert [block.candidate for block in trial.blocks.all()] == [True, False]
    assert {control.mode for control in works.desk.controls.values()} == {"advisory"}
    works.feed(28)
    follow_trials(works.battery)
    assert "failover" in left_out(trial.blocks.first())
    assert not trial.blocks.first().result.counted


def test_a_block_in_which_a_new_model_went_into_service_does_not_count(works, supervisor):
    works.start_auto(supervisor)
    trial = trials.start(works.battery, supervisor, BRIEF)
    works.run(24)
    works.battery.model_versions.create(kind="twin", card={}, active=True)
    works.run(52)
    assert set(left_out(trial.blocks.first())) == {"upset"}


def test_stopping_brings_the_earlier_controllers_back_at_once(works, supervisor, engineer):
    stoves = works.battery.stoves_by_name
    modes.choose_controllers(stoves["S2"], "rl", "", engineer)
    trial = trials.start(works.battery, supervisor, BRIEF)
    works.run(24)
    assert set(works.mains.values()) == {"optimizer"}
    with pytest.raises(Refused, match="A trial sets the main controller"):
        modes.choose_controllers(stoves["S1"], "rl", "", engineer)
    works.start_auto(supervisor)

    trials.stop(trial, supervisor)
    assert works.mains == {"S1": "expert", "S2": "rl", "S3": "expert"}
    # Auto was approved for the trial's two controllers, and not for rl.
    assert [each.mode for each in works.desk.controls.values()] == ["auto", "advisory", "auto"]
    with pytest.raises(Refused, match="ended already"):
        trials.stop(trial, supervisor)


def test_a_burning_stove_keeps_its_controller_when_a_trial_starts(works, supervisor):
    trials.start(works.battery, supervisor, BRIEF)
    kept = {name for name, main in works.mains.items() if main == "expert"}
    assert kept == {name for name in works.mains if works.phase(name) is Phase.ON_GAS} != set()


def test_it_ends_when_a_controller_leaves_service(works, supervisor):
    trial = trials.start(works.battery, supervisor, BRIEF)
    works.equip()
    follow_trials(works.battery)
    trial.refresh_from_db()
    assert trial.why_ended == trials.CONTROLLER_GONE
    assert set(works.mains.values()) == {"expert"}


def test_who_may_start_what(works, supervisor, operator, engineer):
    for user in (operator, engineer):
        with pytest.raises(PermissionDenied):
            trials.start(works.battery, user, BRIEF)
    for unfit in ("rl", "cbr"):
        with pytest.raises(Refused, match=f"{unfit} is not in service, or has not been found fit"):
            trials.start(works.battery, supervisor, TrialDesign("expert", unfit))
    trial = trials.start(works.battery, supervisor, BRIEF)
    with pytest.raises(Refused, match="already"):
        trials.start(works.battery, supervisor, BRIEF)
    with pytest.raises(PermissionDenied):
        trials.stop(trial, operator)
