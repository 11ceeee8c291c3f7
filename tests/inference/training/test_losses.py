"""The paper's equations 14 to 20, against values worked by hand."""

import jax.numpy as jnp
import pytest

from inference.training import losses
from inference.training.learner import learning_rate_schedule
from inference.training.settings import Settings


def test_the_online_network_picks_the_later_action_and_the_target_values_it():
    online, target = jnp.array([[1.0, 5.0, 2.0]]), jnp.array([[9.0, 3.0, 7.0]])
    goal = losses.td_target(jnp.array([2.0]), jnp.array([0.5]), online, target)
    assert goal.tolist() == [2 + 0.5 * 3]


def test_td_loss_is_quadratic_within_one_and_linear_beyond():
    errors = jnp.array([0.5, -0.5, 1.0, -3.0])
    assert losses.td_loss(errors).tolist() == [0.125, 0.125, 0.5, 2.5]


@pytest.mark.parametrize(
    ("q", "expected"),
    [([0, 2, 1], 0), ([0, 1.5, 1], 0.3), ([1, 1, 1], 0.8), ([3, 1, 0], 2.8)],
    ids=["leads by the margin", "leads by less", "ties", "trails"],
)
def test_margin_loss_of_a_logged_hold(q, expected):
    loss = losses.margin_loss(jnp.array([q], float), jnp.array([1]), margin=0.8)
    assert float(loss[0]) == pytest.approx(expected, abs=1e-6)


def test_losses_combine_with_the_weights_of_table_1():
    td, margin, weight = jnp.array([2.0, 4.0]), jnp.array([0.1, 0.3]), jnp.array([1.0, 0.5])
    l2 = losses.l2_loss(jnp.array([3.0, -4.0]))
    loss = losses.combined_loss(td, margin, l2, weight, Settings())
    assert float(loss) == pytest.approx(((2 + 2) + 0.5 * (4 + 6)) / 2 + 0.02 * 12.5)


def test_the_learning_rate_decays_to_a_fifth():
    rate = learning_rate_schedule(Settings())
    rates = [float(rate(step)) for step in (0, 200_000, 400_000)]
    assert rates == pytest.approx([1e-4, 1e-4 * 0.2**0.5, 2e-5])
