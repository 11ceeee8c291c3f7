import io

import numpy as np
import pytest

from inference.policy.card import Action, Network
from inference.training.experiences import Episode, Experiences, Scaling
from inference.training.learner import Learner
from inference.training.paper import PaperTraining
from inference.training.replay import PrioritisedReplay
from inference.training.settings import Settings
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import record_history


def test_it_learns_the_labels_and_their_discounted_value():
    rng = np.random.default_rng(0)
    label = rng.integers(3, size=3_001)
    episode = Episode(label[:, None] + 1.0, label[:-1], label[:-1], np.ones(3_000), False)
    settings = Settings(
        steps=2_000, learning_rate=1e-3, discount=0.5, n_step=2, target_sync_steps=200
    )
    experiences = Experiences.cut([episode], Scaling.standardising([episode]), settings)
    learner, replay = Learner(settings, 1), PrioritisedReplay(len(experiences), 0.4)
    untrained = learner.agreement(experiences)
    learner.learn(experiences, replay, settings.steps)
    agreement = learner.agreement(experiences)
    assert untrained.accuracy < 0.6 and min(agreement.recall) > 0.99
    assert agreement.always_hold == np.mean(episode.label == Action.HOLD)
    best_q = learner.q_values(experiences.windows(experiences.state)).max(axis=1)
    assert best_q.mean() == pytest.approx(1 / (1 - 0.5), abs=0.1)
    assert replay.priority.std() > 0


def test_a_resumed_run_ends_exactly_as_an_unbroken_one():
    history = record_history(DEMO, seed=1, hours=7)
    settings = Settings(network=Network.MLP, steps=600, target_sync_steps=200)
    unbroken, resumed = (PaperTraining(DEMO.site, history, settings) for _ in range(2))
    unbroken.advance(300)
    unbroken.save(checkpoint := io.BytesIO())
    resumed.resume(io.BytesIO(checkpoint.getvalue()))
    assert resumed.advance(1_000) == unbroken.advance(1_000)
    assert resumed.learner.step == 600
    assert np.array_equal(resumed.learner.parameters, unbroken.learner.parameters)
