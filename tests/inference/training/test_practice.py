"""What the network is shown in the twin, and what its teacher asks of it."""

import numpy as np
import pytest

from inference.policy.card import Action
from inference.policy.inputs import TwinRecord
from inference.profile import fit_profile
from inference.training.practice import Practice
from inference.twin import fit_twin
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import record_history


@pytest.fixture(scope="module")
def twin():
    history = record_history(DEMO, seed=1, hours=8)
    return fit_twin(DEMO.site, fit_profile(DEMO.site, history), history)


def play(twin, pupil=None):
    episodes = Practice(twin, valve_step=0.4, copies=20, seed=0).play(200, pupil)
    records = TwinRecord(*np.concatenate([e.records[:-1] for e in episodes]).T)
    return records, *(np.concatenate([e[field] for e in episodes]) for field in (1, 2, 3))


def test_the_teacher_steers_to_the_aim_and_caps_only_on_the_lean_side(twin):
    seen, action, label, _ = play(twin)
    cool, lean, rich = seen.over_target < -30, seen.lean_of_aim > 3, seen.lean_of_aim < -3
    assert {*label[cool & lean]} == {Action.INCREASE}
    assert {*label[rich]} == {Action.DECREASE}
    assert np.median(np.abs(seen.lean_of_aim[cool])) < 1
    assert np.median(seen.lean_of_aim[seen.over_target > 0]) > 3
    assert 0.01 < np.mean(action != label) < 0.1  # slips, to recover from


def test_a_pupils_mistakes_are_played_out_corrected_and_paid_for(twin):
    def more_gas(windows):
        return np.tile([0, 0, 1], (len(windows), 1))

    seen, action, label, reward = play(twin, more_gas)
    assert np.mean(action == Action.INCREASE) > 0.9
    assert np.median(seen.lean_of_aim) < -10
    assert np.mean(label == Action.DECREASE) > 0.9
    assert reward.mean() < 5 * play(twin)[-1].mean() < 0
