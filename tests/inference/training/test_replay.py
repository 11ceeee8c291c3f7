import numpy as np
import pytest

from inference.training.replay import PrioritisedReplay


@pytest.fixture
def replay():
    replay = PrioritisedReplay(3, exponent=0.5)
    replay.update(np.array([1, 2]), np.array([-3.0, 24.0]))  # priorities 1, 2 and 5
    return replay


def test_every_batch_is_drawn_in_proportion_to_priority(replay):
    chosen, _ = replay.draw((4, 20_000), 1.0, np.random.default_rng(0))
    for batch in chosen:
        assert np.bincount(batch) / len(batch) == pytest.approx([1 / 8, 2 / 8, 5 / 8], abs=0.015)


@pytest.mark.parametrize(("exponent", "weights"), [(1, [1, 0.5, 0.2]), (0, [1, 1, 1])])
def test_weights_undo_the_bias_as_far_as_the_exponent_says(replay, exponent, weights):
    chosen, weight = replay.draw((1, 200), exponent, np.random.default_rng(0))
    assert weight == pytest.approx(np.array(weights)[chosen])
