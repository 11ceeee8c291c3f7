"""The networks are written for speed. They must still be the paper's functions."""

from itertools import pairwise

import jax
import numpy as np
import pytest
from flax import nnx
from scipy.special import softmax

from inference.policy.card import WINDOW, Network
from inference.training.networks import HEADS, build_network

WINDOWS = np.random.default_rng(0).normal(size=(2, WINDOW, 5)).astype(np.float32)


def dense(*sizes):
    return sum((before + 1) * after for before, after in pairwise(sizes))


def gru(inputs, hidden):
    return 3 * hidden * (inputs + hidden + 1)


def randomised(network):
    """Its embedding with no parameter left at zero, where a slip would not show."""
    graph, state = nnx.split(build_network(network, 5, seed=0).embedding)
    rng = np.random.default_rng(1)
    return nnx.merge(graph, jax.tree.map(lambda x: x * 0 + rng.normal(0, 0.2, x.shape), state))


@pytest.mark.parametrize(
    ("network", "expected"),
    [
        (Network.MLP, dense(75, 128, 64, 64, 3)),
        (Network.CONV3, dense(10, 32) + 2 * dense(64, 32) + dense(12 * 32, 64, 64, 3)),
        (Network.RNN2, gru(5, 16) + gru(16, 16) + dense(15 * 16, 64, 64, 3)),
        (Network.RNN2C, gru(5, 32) + gru(32, 32) + dense(32, 64, 64, 3)),
        (Network.ATTENTION, dense(5, 64) + 15 * 64 + 2 * dense(64, 64) + dense(64, 64, 32, 3)),
    ],
)
def test_networks_have_the_papers_sizes(network, expected):
    parameters = jax.tree.leaves(nnx.state(build_network(network, 5, seed=0)))
    assert sum(leaf.size for leaf in parameters) == expected


def test_folded_attention_is_equations_6_to_11():
    attention = randomised(Network.ATTENTION)
    hidden = np.asarray(attention.embed(WINDOWS) + attention.position[...])
    by_head = (2, WINDOW, HEADS, -1)
    keys = np.asarray(attention.key(hidden)).reshape(by_head) + 0.3  # any bias cancels
    values = np.asarray(attention.value(hidden)).reshape(by_head)
    weights = softmax(np.einsum("hd,bthd->bht", attention.query[...], keys), axis=-1)
    embedding = np.einsum("bht,bthd->bhd", weights, values).reshape(2, -1)
    np.testing.assert_allclose(attention.weights(WINDOWS), weights, atol=1e-5)
    np.testing.assert_allclose(attention(WINDOWS), embedding, atol=1e-5)


def test_convolutions_match_flax():
    embedding, features = randomised(Network.CONV3), WINDOWS
    for layer in embedding.layers:
        conv = nnx.Conv(features.shape[-1], 32, 2, padding="VALID", rngs=nnx.Rngs(0))
        conv.kernel[...], conv.bias[...] = layer.kernel[...].reshape(2, -1, 32), layer.bias[...]
        features = nnx.relu(conv(features))
    np.testing.assert_allclose(embedding(WINDOWS), features.reshape(2, -1), atol=1e-5)


@pytest.mark.parametrize("network", [Network.RNN2, Network.RNN2C])
def test_recurrent_layers_match_flax(network):
    embedding, states = randomised(network), WINDOWS
    for layer in (embedding.first, embedding.second):
        cell = nnx.GRUCell(states.shape[-1], layer.hidden, rngs=nnx.Rngs(0))
        cell.dense_i.kernel[...] = layer.from_input[...].T
        cell.dense_i.bias[...] = layer.bias[...][:, 0]
        cell.dense_h.kernel[...] = layer.from_state[...].T
        states = nnx.RNN(cell)(states)
    expected = states[:, -1] if network is Network.RNN2C else states.reshape(2, -1)
    np.testing.assert_allclose(embedding(WINDOWS), expected, atol=1e-5)
