"""The paper's five Q-networks at its sizes (sections 3.2 and 4.1.2).

Each maps scaled windows [batch, WINDOW, inputs] to Q-values [batch, 3].
"""

from collections.abc import Sequence
from itertools import pairwise

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array

from inference.policy.card import WINDOW, Action, Network

HEADS = 4  # the paper says multi-head, and gives no number


class Flatten(nnx.Module):
    """No embedding: the window goes straight to the MLP."""

    def __init__(self, inputs: int) -> None:
        self.size = WINDOW * inputs

    def __call__(self, window: Array) -> Array:
        return window.reshape(-1, self.size)


class Convolutions(nnx.Module):
    """Equations 12 and 13: layers of kernel size 2 along time, flattened."""

    def __init__(self, inputs: int, channels: Sequence[int], rngs: nnx.Rngs) -> None:
        sizes = pairwise((inputs, *channels))
        self.layers = nnx.List(nnx.Linear(2 * before, after, rngs=rngs) for before, after in sizes)
        self.size = (WINDOW - len(channels)) * channels[-1]

    def __call__(self, window: Array) -> Array:
        # A linear layer over neighbouring pairs is that convolution, and trains faster on a CPU.
        for layer in self.layers:
            window = nnx.relu(layer(jnp.concatenate([window[:, :-1], window[:, 1:]], axis=-1)))
        return window.reshape(-1, self.size)


class GatedRecurrentLayer(nnx.Module):
    """A GRU over [features, batch] columns, which XLA trains faster on a CPU than nnx.GRUCell."""

    def __init__(self, inputs: int, hidden: int, rngs: nnx.Rngs) -> None:
        cell = nnx.GRUCell(inputs, hidden, rngs=rngs)
        self.from_input = nnx.Param(cell.dense_i.kernel[...].T)
        self.from_state = nnx.Param(cell.dense_h.kernel[...].T)
        self.bias = nnx.Param(jnp.zeros((3 * hidden, 1)))
        self.hidden = hidden

    def __call__(self, sequence: list[Array]) -> list[Array]:
        states = [jnp.zeros((self.hidden, sequence[0].shape[1]))]
        for column in sequence:  # unrolled, so that the export is a plain graph
            new = jnp.split(self.from_input[...] @ column + self.bias[...], 3)
            old = jnp.split(self.from_state[...] @ states[-1], 3)
            reset, keep = nnx.sigmoid(new[0] + old[0]), nnx.sigmoid(new[1] + old[1])
            candidate = jnp.tanh(new[2] + reset * old[2])
            states.append(candidate + keep * (states[-1] - candidate))
        return states[1:]


class Recurrent(nnx.Module):
    """Equations 3 to 5: two GRU layers, giving every hidden state or only the last."""

    def __init__(self, inputs: int, hidden: int, rngs: nnx.Rngs, *, last_only: bool) -> None:
        self.first = GatedRecurrentLayer(inputs, hidden, rngs)
        self.second = GatedRecurrentLayer(hidden, hidden, rngs)
        self.last_only = last_only
        self.size = hidden if last_only else WINDOW * hidden

    def __call__(self, window: Array) -> Array:
        states = self.second(self.first(list(window.transpose(1, 2, 0))))
        return (states[-1] if self.last_only else jnp.concatenate(states)).T


class Attention(nnx.Module):
    """Equations 6 to 11: a learned query pools the records, with a learned positional encoding.

    All before the softmax and after it is linear. So the query is folded into the keys, and the
    records are pooled before they are widened to 64: the same function, for a tenth of the work.
    """

    def __init__(self, inputs: int, size: int, rngs: nnx.Rngs) -> None:
        small = nnx.initializers.normal(0.02)
        self.embed = nnx.Linear(inputs, size, rngs=rngs)
        self.position = nnx.Param(small(rngs.params(), (WINDOW, size)))
        # The paper's key bias adds the same to every score, which the softmax cancels.
        self.key = nnx.Linear(size, size, use_bias=False, rngs=rngs)
        self.value = nnx.Linear(size, size, rngs=rngs)
        self.query = nnx.Param(small(rngs.params(), (HEADS, size // HEADS)))
        self.size = size

    def weights(self, window: Array) -> Array:
        """How much each head attends to each record: [batch, HEADS, WINDOW]."""
        keys = self.key.kernel[...].reshape(self.size, HEADS, -1)
        by_record, by_place = self._fold((keys * self.query[...]).sum(axis=-1))
        # As rows of one matrix, since a product with a stack exports as a slow Einsum.
        scores = (window.reshape(-1, len(by_record)) @ by_record).reshape(-1, WINDOW, HEADS)
        return jax.nn.softmax(jnp.swapaxes(scores + by_place, 1, 2))

    def __call__(self, window: Array) -> Array:
        weights = self.weights(window)
        pooled = jnp.concatenate([weights @ window, weights], axis=-1)
        values = jnp.concatenate(self._fold(self.value.kernel[...]))
        # Each head fills its own slice of the embedding.
        owned = jnp.repeat(jnp.eye(HEADS), self.size // HEADS, axis=1)
        by_head = (owned[:, None, :] * values).reshape(-1, self.size)
        return pooled.reshape(len(window), -1) @ by_head + _bias(self.value)

    def _fold(self, matrix: Array) -> tuple[Array, Array]:
        """`hidden @ matrix`, split into a map of the record and a term for its place."""
        places = self.position[...] + _bias(self.embed)
        return self.embed.kernel[...] @ matrix, places @ matrix


def _bias(layer: nnx.Linear) -> Array:
    assert layer.bias is not None
    return layer.bias[...]


Embedding = Flatten | Convolutions | Recurrent | Attention


class QNetwork(nnx.Module):
    """An embedding network followed by an MLP."""

    def __init__(self, embedding: Embedding, hidden: Sequence[int], rngs: nnx.Rngs) -> None:
        self.embedding = embedding
        sizes = pairwise((embedding.size, *hidden))
        self.hidden = nnx.List(nnx.Linear(before, after, rngs=rngs) for before, after in sizes)
        self.output = nnx.Linear(hidden[-1], len(Action), rngs=rngs)

    def __call__(self, window: Array) -> Array:
        features = self.embedding(window)
        for layer in self.hidden:
            features = nnx.relu(layer(features))
        return self.output(features)


def build_network(network: Network, inputs: int, seed: int) -> QNetwork:
    rngs = nnx.Rngs(seed)
    match network:
        case Network.ATTENTION:
            return QNetwork(Attention(inputs, 64, rngs), (64, 32), rngs)
        case Network.MLP:
            return QNetwork(Flatten(inputs), (128, 64, 64), rngs)
        case Network.CONV3:
            return QNetwork(Convolutions(inputs, (32, 32, 32), rngs), (64, 64), rngs)
        case Network.RNN2:
            return QNetwork(Recurrent(inputs, 16, rngs, last_only=False), (64, 64), rngs)
        case Network.RNN2C:
            return QNetwork(Recurrent(inputs, 32, rngs, last_only=True), (64, 64), rngs)
