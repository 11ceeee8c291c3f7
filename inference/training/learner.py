"""The paper's Algorithm 1: one training loop for every network and variant."""

from typing import NamedTuple

import jax
import numpy as np
import optax
from flax import nnx
from jax import Array
from jax.flatten_util import ravel_pytree
from numpy.typing import NDArray

from inference.policy.card import Action, Agreement
from inference.training import losses
from inference.training.experiences import Experiences
from inference.training.networks import QNetwork, build_network
from inference.training.replay import PrioritisedReplay
from inference.training.settings import Settings

ROUND = 100  # steps in one compiled scan, and between two draws from the replay


class Batch(NamedTuple):
    state: Array
    later_state: Array
    action: Array
    label: Array
    reward: Array
    discount: Array
    weight: Array


class Learner:
    """A Q-network in training. Its parameters are one vector, so that Adam is one operation."""

    def __init__(self, settings: Settings, inputs: int) -> None:
        self.settings = settings
        self._graph, tree = nnx.split(build_network(settings.network, inputs, settings.seed))
        self.parameters, self._unravel = ravel_pytree(tree)
        self.target = self.parameters
        self._adam = optax.adam(learning_rate_schedule(settings))
        self.moments = self._adam.init(self.parameters)
        self.step = 0
        self._round = jax.jit(self._scan)
        self._q_values = jax.jit(self._forward)

    @property
    def network(self) -> QNetwork:
        return nnx.merge(self._graph, self._unravel(self.parameters))

    def q_values(self, windows: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray(self._q_values(self.parameters, windows))

    def learn(self, experiences: Experiences, replay: PrioritisedReplay, steps: int) -> float:
        """Train for that many more steps, in whole rounds. Returns their mean loss."""
        settings, round_losses = self.settings, []
        for _ in range(0, steps, ROUND):
            # Seeded by the step, so that a resumed run draws what an unbroken one would.
            rng = np.random.default_rng((settings.seed, self.step))
            exponent = np.interp(self.step, (0, settings.steps), (settings.importance_exponent, 1))
            chosen, weight = replay.draw((ROUND, settings.batch_size), float(exponent), rng)
            (self.parameters, self.moments), (loss, td_error) = self._round(
                self.parameters, self.moments, self.target, _batches(experiences, chosen, weight)
            )
            replay.update(chosen, np.asarray(td_error))
            round_losses.append(np.asarray(loss))
            self.step += ROUND
            if self.step % settings.target_sync_steps < ROUND:
                self.target = self.parameters
        return float(np.mean(round_losses))

    def agreement(self, experiences: Experiences) -> Agreement:
        label = experiences.label
        right = self.q_values(experiences.windows(experiences.state)).argmax(axis=-1) == label
        recall = tuple(float(right[label == a].mean()) if a in label else None for a in Action)
        return Agreement(float(right.mean()), float(np.mean(label == Action.HOLD)), recall)

    def _forward(self, parameters: Array, windows: Array) -> Array:
        return nnx.merge(self._graph, self._unravel(parameters))(windows)

    def _loss(self, parameters: Array, batch: Batch, goal: Array) -> tuple[Array, Array]:
        q = self._forward(parameters, batch.state)
        error = goal - losses.q_of(q, batch.action)
        margin = losses.margin_loss(q, batch.label, self.settings.margin)
        parts = losses.td_loss(error), margin, losses.l2_loss(parameters)
        return losses.combined_loss(*parts, batch.weight, self.settings), error

    def _scan(
        self, parameters: Array, moments: optax.OptState, target: Array, batches: Batch
    ) -> tuple[tuple, tuple]:
        def update(carry: tuple, batch: Batch) -> tuple[tuple, tuple]:
            parameters, moments = carry
            online_q = self._forward(parameters, batch.later_state)
            target_q = self._forward(target, batch.later_state)
            goal = losses.td_target(batch.reward, batch.discount, online_q, target_q)
            result, gradient = jax.value_and_grad(self._loss, has_aux=True)(parameters, batch, goal)
            change, moments = self._adam.update(gradient, moments)
            return (parameters + change, moments), result

        return jax.lax.scan(update, (parameters, moments), batches)


def learning_rate_schedule(settings: Settings) -> optax.Schedule:
    """Section 4.1.2: the rate at step i is the first rate times decay ** (i / steps)."""
    return optax.exponential_decay(
        settings.learning_rate, settings.steps, settings.learning_rate_decay
    )


def _batches(experiences: Experiences, chosen: NDArray[np.intp], weight: NDArray) -> Batch:
    columns = (
        experiences.windows(experiences.state[chosen]),
        experiences.windows(experiences.later_state[chosen]),
        experiences.action[chosen],
        experiences.label[chosen],
        experiences.reward[chosen],
        experiences.discount[chosen],
        weight,
    )
    return Batch(*jax.device_put(columns))
