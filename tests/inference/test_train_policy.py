"""From stored history to a policy that fires the stoves with no flow meter."""

import sys

import pytest
from django.core.management import call_command

from inference.models import ModelVersion
from stoveops.control.equipment import equipment_of
from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.trial import decider
from stoveops.plant.sites import save_site
from stoveops.process.errors import InputError
from stoveops.process.trial import run_trial
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import COMPACT
from stoveops.simulator.faults import Fault, FaultKind
from stoveops.simulator.recording import record_history, reference_expert
from tests.support.history import store_history

DESIGN = COMPACT.with_dome_out_of_reach()
UNSEEN, HOURS = 7, 3


def without_meters(design, setup):
    plant = SimulatedBattery(design, UNSEEN)
    plant.inject(Fault(FaultKind.NO_FLOW_METERS))
    return run_trial(plant, decider(setup, Orders(main="rl", failover=False)), HOURS)


@pytest.mark.timeout(900)
@pytest.mark.one_database
def test_the_activated_policy_beats_the_metered_expert_and_holds_a_dome_target(db, capsys):
    battery = save_site(DESIGN.site_text, "tests")
    store_history(battery, record_history(DESIGN, seed=1, hours=12))
    call_command("train_policy", "--battery", "compact", "--steps", "8000", "--activate")
    assert "always hold" in capsys.readouterr().out
    battery.refresh_from_db()
    setup = equipment_of(battery).setup

    expert = run_trial(SimulatedBattery(DESIGN, UNSEEN), reference_expert(DESIGN), HOURS)
    rl = without_meters(DESIGN, setup)
    assert rl.flame_loss < expert.flame_loss
    assert rl.unburnt < expert.unburnt + 0.5
    assert rl.valve_travel < 1.5 * expert.valve_travel
    assert not rl.breaches

    target = round(rl.dome_mean - 30)
    capped, trained = DESIGN.with_site(dome_target=target), setup.controllers["rl"]
    same_model = type(trained)(capped.site, trained.policy)
    held = without_meters(capped, Setup(capped.site, setup.profile, [same_model]))
    assert held.dome_mean == pytest.approx(target, abs=6)
    assert held.unburnt < rl.unburnt / 2  # so on the lean side


@pytest.mark.parametrize("variant", ["twin", "paper"])
def test_too_little_history_is_refused_and_nothing_is_stored(db, variant):
    battery = save_site(DESIGN.site_text, "tests")
    store_history(battery, record_history(DESIGN, seed=1, hours=1.2))
    with pytest.raises(InputError, match="history"):
        call_command("train_policy", "--battery", "compact", "--variant", variant)
    assert not ModelVersion.objects.exists()


def test_without_the_training_extra_it_says_what_to_install(battery, monkeypatch):
    monkeypatch.setitem(sys.modules, "inference.training.train", None)
    with pytest.raises(InputError, match=r"pip install '\.\[train\]'"):
        call_command("train_policy", "--battery", "test")
