"""The paper's losses (section 3.3), for each experience of a batch."""

import jax
import jax.numpy as jnp
import optax
from jax import Array

from inference.policy.card import Action
from inference.training.settings import Settings


def td_target(reward: Array, discount: Array, online_q: Array, target_q: Array) -> Array:
    """Equations 14 and 15: the online network picks the later action, and the target values it."""
    return reward + discount * q_of(target_q, online_q.argmax(axis=-1))


def td_loss(error: Array) -> Array:
    """Equation 16."""
    return optax.huber_loss(error, delta=1.0)


def margin_loss(q: Array, label: Array, margin: float) -> Array:
    """Equations 17 and 18: zero once the labelled action leads the others by the margin."""
    handicap = margin * (1 - jax.nn.one_hot(label, len(Action)))
    return (q + handicap).max(axis=-1) - q_of(q, label)


def l2_loss(parameters: Array) -> Array:
    """Equation 19, as a mean. As a sum, Table 1's weight leaves a network that only ever holds."""
    return jnp.mean(parameters**2)


def combined_loss(td: Array, margin: Array, l2: Array, weight: Array, settings: Settings) -> Array:
    """Equation 20 for a batch, with the replay's importance weights."""
    fit = settings.td_weight * td + settings.margin_weight * margin
    return jnp.mean(weight * fit) + settings.l2_weight * l2


def q_of(q: Array, action: Array) -> Array:
    return (q * jax.nn.one_hot(action, len(Action))).sum(axis=-1)
