"""Export a trained network to ONNX with its scaling inside, and refuse one that differs."""

import jax
import numpy as np
from jax import Array
from jax2onnx import to_onnx
from numpy.typing import NDArray

from inference.policy.card import WINDOW
from inference.policy.runtime import ATTENTION, INPUT, Q_VALUES, session
from inference.training.experiences import Episode, Experiences, Scaling
from inference.training.learner import Learner
from inference.training.networks import Attention
from stoveops.process.errors import InputError

CHECKED_WINDOWS = 256
TOLERANCE = 1e-4  # of the largest Q-value: float32 sums in another order differ by about 1e-6


class ExportMismatch(InputError):
    """onnxruntime does not compute what was trained. Users see it, as the reason for no model."""


def export(learner: Learner, scaling: Scaling, episode: Episode) -> bytes:
    """The learner's network as ONNX, checked on windows of the episode."""
    network = learner.network
    attention = network.embedding if isinstance(network.embedding, Attention) else None

    def graph(window: Array) -> tuple[Array, ...]:
        scaled = scaling(window)
        q = network(scaled)
        return (q, attention.weights(scaled).mean(axis=1)) if attention else (q,)

    onnx = to_onnx(
        graph,
        [jax.ShapeDtypeStruct((1, WINDOW, len(scaling.centre)), np.float32)],
        input_names=[INPUT],
        output_names=[Q_VALUES, ATTENTION] if attention else [Q_VALUES],
    ).SerializeToString()
    check_export(onnx, learner, scaling, episode)
    return onnx


def check_export(onnx: bytes, learner: Learner, scaling: Scaling, episode: Episode) -> None:
    """Compare the live path, from raw records, with the training path, from scaled ones."""
    unscaled = Scaling(np.zeros_like(scaling.centre), np.ones_like(scaling.spread))
    trained = learner.q_values(_windows(episode, scaling, learner))
    raw = _windows(episode, unscaled, learner)
    live = [session(onnx).run([Q_VALUES], {INPUT: window[None]})[0][0] for window in raw]
    difference = np.abs(live - trained).max()
    if not difference <= TOLERANCE * max(1, np.abs(trained).max()):  # NaN is refused too
        raise ExportMismatch(
            f"The ONNX export's Q-values differ from the trained network's by {difference:.2g}."
        )


def _windows(episode: Episode, scaling: Scaling, learner: Learner) -> NDArray[np.float32]:
    """Windows from all through the episode, starting with the most padded one."""
    experiences = Experiences.cut([episode], scaling, learner.settings)
    return experiences.windows(experiences.state[:: max(1, len(experiences) // CHECKED_WINDOWS)])
