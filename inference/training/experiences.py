"""Cut burns into the windows and n-step experiences that the Q-network learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from inference.policy.card import WINDOW
from inference.training.settings import Settings


class Episode(NamedTuple):
    """One burn. There is one record more than there are moves."""

    records: NDArray[np.floating]  # [moves + 1, inputs], unscaled
    action: NDArray[np.integer]  # what was done after each record
    label: NDArray[np.integer]  # what should have been done; in a plant's log, the same
    reward: NDArray[np.floating]
    finished: bool = True  # False when the burn went on after the last record


class Scaling(NamedTuple):
    centre: NDArray[np.float32]
    spread: NDArray[np.float32]
    limit: NDArray[np.float32] | None = None  # on the size of each scaled input

    @classmethod
    def standardising(cls, episodes: Sequence[Episode]) -> Self:
        records = np.concatenate([episode.records for episode in episodes])
        # An input that never changed, such as a fixed air valve, is only centred.
        spread = np.where(np.ptp(records, axis=0) > 0, records.std(axis=0), 1)
        return cls(records.mean(axis=0).astype(np.float32), spread.astype(np.float32))

    def __call__(self, records: Any) -> Any:
        """Scale NumPy or JAX records. The zeros that pad a window stay zeros."""
        present = abs(records).sum(axis=-1, keepdims=True) > 0
        scaled = (records - self.centre) / self.spread * present.astype(np.float32)
        return scaled if self.limit is None else scaled.clip(-self.limit, self.limit)


@dataclass(frozen=True)
class Experiences:
    """Episodes end to end, each after its own padding, so that no window crosses two."""

    records: NDArray[np.float32]
    state: NDArray[np.intp]  # the row at which each experience's window starts
    later_state: NDArray[np.intp]  # n steps on, or the episode's last
    action: NDArray[np.int32]
    label: NDArray[np.int32]
    reward: NDArray[np.float32]  # discounted over those steps
    discount: NDArray[np.float32]  # of the later state's value; 0 past the end of a burn

    def __len__(self) -> int:
        return len(self.state)

    def windows(self, states: NDArray[np.intp]) -> NDArray[np.float32]:
        return sliding_window_view(self.records, (WINDOW, self.records.shape[1]))[states, 0]

    @classmethod
    def cut(cls, episodes: Sequence[Episode], scaling: Scaling, settings: Settings) -> Self:
        parts, first_row = [], 0
        for episode in episodes:
            records = scaling(np.pad(episode.records, ((WINDOW - 1, 0), (0, 0))))
            now = np.arange(len(episode.action))
            later, reward, discount = _look_ahead(episode, settings)
            parts.append(
                (
                    records.astype(np.float32),
                    first_row + now,
                    first_row + later,
                    episode.action.astype(np.int32),
                    episode.label.astype(np.int32),
                    reward.astype(np.float32),
                    discount.astype(np.float32),
                )
            )
            first_row += len(records)
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def _look_ahead(episode: Episode, settings: Settings) -> tuple[NDArray, NDArray, NDArray]:
    """For each move: the record n steps on, the reward on the way, and that record's discount."""
    moves, n = len(episode.action), settings.n_step
    now = np.arange(moves)
    later = np.minimum(now + n, moves)
    rewards_ahead = sliding_window_view(np.pad(episode.reward, (0, n - 1)), n)
    discount = settings.discount ** (later - now)
    if episode.finished:
        discount[later == moves] = 0
    return later, rewards_ahead @ settings.discount ** np.arange(n), discount
