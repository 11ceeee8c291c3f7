"""The paper's variant: learn offline from the moves in a plant's log."""

from typing import BinaryIO, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from inference.policy.card import Variant
from inference.policy.inputs import PAPER_SIGNALS
from inference.policy.runtime import Policy
from inference.training.cards import card_for
from inference.training.experiences import Experiences, Scaling
from inference.training.export import export
from inference.training.learner import Learner
from inference.training.logs import Logs, logged_episodes, usual_step
from inference.training.replay import PrioritisedReplay
from inference.training.settings import Settings
from stoveops.process.history import History
from stoveops.process.site import Site


class CurvePoint(NamedTuple):
    step: int
    loss: float
    accuracy: float  # on the test burns


class PaperTraining:
    """One run, which its caller advances a stretch at a time."""

    def __init__(self, site: Site, history: History, settings: Settings) -> None:
        self.site, self.history = site, history
        self.logs = logs = Logs.split(logged_episodes(site, history))
        self.valve_step = usual_step(site, logs.training)
        self.scaling = Scaling.standardising(logs.training)
        self.training = Experiences.cut(logs.training, self.scaling, settings)
        self.test = Experiences.cut(logs.test, self.scaling, settings)
        self.replay = PrioritisedReplay(len(self.training), settings.priority_exponent)
        self.learner = Learner(settings, len(PAPER_SIGNALS))

    @property
    def steps_left(self) -> int:
        return max(0, self.learner.settings.steps - self.learner.step)

    def advance(self, steps: int) -> CurvePoint:
        loss = self.learner.learn(self.training, self.replay, min(steps, self.steps_left))
        return CurvePoint(self.learner.step, loss, self.learner.agreement(self.test).accuracy)

    def save(self, file: BinaryIO) -> None:
        """Write all that an unbroken run would carry into its next step."""
        learner = self.learner
        state = (learner.parameters, learner.target, learner.moments)
        np.savez(file, *jax.tree.leaves(state), step=learner.step, priority=self.replay.priority)

    def resume(self, file: BinaryIO) -> None:
        learner, saved = self.learner, np.load(file)
        before, shape = jax.tree.flatten((learner.parameters, learner.target, learner.moments))
        leaves = [jnp.asarray(saved[f"arr_{index}"]) for index in range(len(before))]
        learner.parameters, learner.target, learner.moments = jax.tree.unflatten(shape, leaves)
        learner.step, self.replay.priority = int(saved["step"]), saved["priority"]

    def policy(self) -> Policy:
        learner, agreement = self.learner, self.learner.agreement(self.test)
        card = card_for(self.site, self.history, Variant.PAPER, learner, self.valve_step, agreement)
        return Policy(card, export(learner, self.scaling, self.logs.test[0]))
