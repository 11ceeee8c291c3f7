import numpy as np
import pytest

from inference.training.experiences import Episode, Experiences, Scaling
from inference.training.settings import Settings

UNSCALED = Scaling(np.zeros(1), np.ones(1))
TWO_STEPS = Settings(n_step=2, discount=0.5)


def episode(values, finished=True):
    holds = np.ones(len(values) - 1, int)
    return Episode(np.array(values, float)[:, None], holds, holds, np.diff(values), finished)


def test_windows_are_padded_with_zeros_and_never_cross_burns():
    cut = Experiences.cut([episode([1, 2, 3]), episode([7, 8, 9])], UNSCALED, TWO_STEPS)
    windows = cut.windows(cut.state)[..., 0].tolist()
    assert windows == [[0] * 14 + [1], [0] * 13 + [1, 2], [0] * 14 + [7], [0] * 13 + [7, 8]]


def test_padding_stays_zero_when_records_are_scaled():
    burn = episode([10, 20, 30])
    cut = Experiences.cut([burn], Scaling.standardising([burn]), TWO_STEPS)
    assert cut.windows(cut.state)[0, :, 0] == pytest.approx([0] * 14 + [-(1.5**0.5)])


def test_a_constant_input_is_centred_without_dividing_by_its_rounding_noise():
    scaling = Scaling.standardising([episode([60.1] * 1000)])
    assert scaling(np.array([[61.1]])) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("finished", "discounts"), [(True, [0.25, 0, 0]), (False, [0.25, 0.25, 0.5])]
)
def test_n_step_returns_stop_at_the_end_of_the_episode(finished, discounts):
    cut = Experiences.cut([episode([1, 2, 4, 8], finished)], UNSCALED, TWO_STEPS)
    assert cut.reward.tolist() == [1 + 0.5 * 2, 2 + 0.5 * 4, 4]
    assert cut.windows(cut.later_state)[:, -1, 0].tolist() == [4, 8, 8]
    assert cut.discount.tolist() == discounts
