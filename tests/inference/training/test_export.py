import numpy as np
import pytest

from inference.policy.card import WINDOW, Network
from inference.policy.runtime import Policy, session
from inference.training.experiences import Episode, Scaling
from inference.training.export import ExportMismatch, check_export, export
from inference.training.learner import Learner
from inference.training.settings import Settings

RECORDS = np.random.default_rng(0).normal((8, 9, 60, 50, 1300), (1, 1, 3, 3, 30), (41, 5))
EPISODE = Episode(RECORDS, np.ones(40), np.ones(40), np.zeros(40))
SCALING = Scaling.standardising([EPISODE])


@pytest.fixture(scope="module")
def exported():
    learner = Learner(Settings(), 5)
    return learner, export(learner, SCALING, EPISODE)


@pytest.mark.parametrize("network", [n for n in Network if n is not Network.ATTENTION])
def test_raw_records_give_the_trained_networks_q_values(network):
    learner = Learner(Settings(network=network), 5)
    verdict = Policy(None, export(learner, SCALING, EPISODE)).judge(RECORDS[:3].tolist())
    window = np.zeros((1, WINDOW, 5))
    window[0, -3:] = (RECORDS[:3] - RECORDS.mean(axis=0)) / RECORDS.std(axis=0)
    assert verdict.q == pytest.approx(learner.network(window)[0].tolist(), abs=1e-4)
    assert verdict.attention is None


def test_attention_comes_with_the_q_values(exported):
    learner, onnx = exported
    by_head = learner.network.embedding.weights(SCALING(RECORDS[None, -WINDOW:]))
    attention = Policy(None, onnx).judge(RECORDS.tolist()).attention
    assert attention == pytest.approx(by_head[0].mean(axis=0).tolist(), abs=1e-6)
    assert sum(attention) == pytest.approx(1)


@pytest.mark.parametrize("error", [1.001, np.nan])
def test_an_export_that_differs_is_refused(exported, error):
    other = Learner(Settings(), 5)
    other.parameters *= error
    with pytest.raises(ExportMismatch):
        check_export(exported[1], other, SCALING, EPISODE)


def test_a_session_is_kept_but_never_shared_with_a_forked_worker(exported, monkeypatch):
    onnx, parents = exported[1], session(exported[1])
    assert session(onnx) is parents
    monkeypatch.setattr("os.getpid", lambda: -1)  # a real fork could deadlock on JAX's threads
    assert session(onnx) is not parents
