"""Run a trained Q-network with onnxruntime."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakValueDictionary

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
    _sessions: dict[int, "InferenceSession"] = field(  # by process
        default_factory=dict, init=False, compare=False, repr=False
    )

    def judge(self, records: Sequence[Sequence[float]]) -> Verdict:
        """The Q-values after the burn's latest records, oldest first. Missing ones are zeros."""
        recent = records[-WINDOW:]
        window = np.zeros((1, WINDOW, len(recent[0])), np.float32)
        window[0, -len(recent) :] = recent
        if (pid := os.getpid()) not in self._sessions:
            self._sessions[pid] = session(self.onnx)
        q, *attention = self._sessions[pid].run(None, {INPUT: window})
        return Verdict(q[0].tolist(), attention[0][0].tolist() if attention else None)


_in_use: WeakValueDictionary[tuple[bytes, int], "InferenceSession"] = WeakValueDictionary()


def session(onnx: bytes) -> "InferenceSession":
    """A model's session, shared while anything holds it. A forked worker opens its own."""
    key = onnx, os.getpid()
    return _in_use.get(key) or _in_use.setdefault(key, _open_session(onnx))


def _open_session(onnx: bytes) -> "InferenceSession":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Extra threads spin between calls, which costs far more CPU than the call itself.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # 100 kB a battery, and no faster at this size
    return onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
