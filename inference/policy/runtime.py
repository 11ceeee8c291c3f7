"""Run a trained Q-network with onnxruntime."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from inference.policy.card import WINDOW, Action, PolicyCard

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

INPUT = "window"  # float32 [1, WINDOW, inputs], unscaled, oldest first
Q_VALUES = "q"  # [1, 3], by Action
ATTENTION = "attention"  # [1, WINDOW], the mean over the heads; Attention-MLP only


class Verdict(NamedTuple):
    q: list[float]
    attention: list[float] | None

    @property
    def action(self) -> Action:
        return Action(self.q.index(max(self.q)))


@dataclass(frozen=True)
class Policy:
    card: PolicyCard
    onnx: bytes

    def judge(self, records: Sequence[Sequence[float]]) -> Verdict:
        """The Q-values after the burn's latest records, oldest first. Missing ones are zeros."""
        recent = records[-WINDOW:]
        window = np.zeros((1, WINDOW, len(recent[0])), np.float32)
        window[0, -len(recent) :] = recent
        q, *attention = session(self.onnx).run(None, {INPUT: window})
        return Verdict(q[0].tolist(), attention[0][0].tolist() if attention else None)


def session(onnx: bytes) -> "InferenceSession":
    """This process's session for a model. A forked worker never uses its parent's."""
    return _open_session(onnx, os.getpid())


@lru_cache(maxsize=256)
def _open_session(onnx: bytes, pid: int) -> "InferenceSession":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Extra threads spin between calls, which costs far more CPU than the call itself.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
