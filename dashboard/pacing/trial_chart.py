"""Where the report's chart puts things. The server draws it, so that it prints as it shows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from dashboard.words import percent_along
from stoveops.pacing.proof.report import Step

GRID_STEPS = (0.5, 1, 2, 5, 10, 20, 50, 100)  # %
MOST_GRID_LINES = 8
MOST_LABELS = 15


class Column(NamedTuple):
    """One pair. Positions are in % of the chart, from its left and from its top."""

    step: Step
    labelled: bool
    x: float
    own: float
    estimate: float | None
    interval: tuple[float, float] | None


class Chart:
    def __init__(self, steps: Sequence[Step]) -> None:
        # The first intervals are very wide, and may run off the chart. The newest must fit.
        newest = steps[-1].so_far
        bounds = (newest.low or 0, newest.high or 0) if newest else ()
        shown = [0.0, *bounds, *(step.change for step in steps)]
        span = max(shown) - min(shown)
        grid = next((it for it in GRID_STEPS if span / it < MOST_GRID_LINES - 2), span / 2)
        first, last = math.floor(min(shown) / grid - 0.2), math.ceil(max(shown) / grid + 0.2)
        self._scale = (last * grid, first * grid)
        levels = (line * grid for line in range(first, last + 1))
        self.lines = [(self._y(level), f"{level:+g}%".replace("-", "−"), level) for level in levels]
        every = math.ceil(len(steps) / MOST_LABELS)
        self.columns = [
            self._column(step, index % every == 0, percent_along(index + 0.5, 0, len(steps)))
            for index, step in enumerate(steps)
        ]

    def _y(self, change: float) -> float:
        return percent_along(change, *self._scale)

    def _column(self, step: Step, labelled: bool, x: float) -> Column:
        said = step.so_far
        if said is None or said.low is None or said.high is None:
            return Column(step, labelled, x, self._y(step.change), None, None)
        interval = (self._y(said.high), self._y(said.low))
        return Column(step, labelled, x, self._y(step.change), self._y(said.estimate), interval)
