"""Proportional prioritised replay.

Many batches are drawn at once, from one running sum. That costs a few microseconds a step where a
sum tree costs more than the gradient, and a priority is at most one such draw out of date.
"""

import numpy as np
from numpy.typing import NDArray

PRIORITY_FLOOR = 1.0  # large, because a well-valued state may be misclassified


class PrioritisedReplay:
    def __init__(self, size: int, exponent: float) -> None:
        self.exponent = exponent
        self.priority = np.full(size, PRIORITY_FLOOR**exponent)

    def draw(
        self, shape: tuple[int, int], importance_exponent: float, rng: np.random.Generator
    ) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """Experiences as [batch, place], and the weights that undo the bias of their draw."""
        running = self.priority.cumsum()
        # Sorted draws are found several times faster, so they are shuffled afterwards.
        draws = np.sort(rng.uniform(0, running[-1], np.prod(shape)))
        chosen = rng.permutation(running.searchsorted(draws)).reshape(shape)
        weight = self.priority[chosen] ** -importance_exponent
        return chosen, (weight / weight.max(axis=1, keepdims=True)).astype(np.float32)

    def update(self, chosen: NDArray[np.intp], td_error: NDArray[np.floating]) -> None:
        self.priority[chosen] = (np.abs(td_error) + PRIORITY_FLOOR) ** self.exponent
