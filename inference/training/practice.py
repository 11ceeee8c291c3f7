"""Fire many randomised copies of a twin at once, and record what the teacher would have done."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from inference.policy.card import WINDOW, Action
from inference.policy.inputs import TwinRecord
from inference.profile.statistics import Floats
from inference.training.experiences import Episode, Scaling
from inference.training.teacher import Teacher, past_light_off, right_action, true_ratio
from inference.twin import Burns, Twin
from inference.twin.variation import Drift, Variation

# Fixed, so that a rare large upset does not squeeze the range in which control is decided.
SCALING = Scaling(
    centre=np.zeros(len(TwinRecord._fields), np.float32),
    spread=np.array(TwinRecord(2, 2, 1, 1, 4), np.float32),
    limit=np.array(TwinRecord(10, 3, 3, 3, 4), np.float32),
)

# The seeker is played by the true best ratio with a wandering error, and a square-wave probe.
SEEKER_ERROR, SEEKER_ERROR_SECONDS = 0.008, 400.0
PROBE_SIZES, PROBE_SECONDS = (-0.005, 0.025), (30.0, 120.0)  # a size below zero is no probe
CAPPED_SHARE = 0.5  # of the copies; in the rest the dome target is out of reach
CAP_DEPTHS = (-10.0, 50.0)  # °C by which the best flame would take the dome past its target
# Slips are runs of one arbitrary action. A good controller's log has none to recover from.
SLIP_CHANCE, LONGEST_SLIP = 0.01, 12
MISS_COST, MOVE_COST = 0.5, 0.1  # of reward: for 1% of gas off the right flow, and for a move

Pupil = Callable[[NDArray[np.float32]], NDArray[np.float32]]  # scaled windows to Q-values


class Practice:
    """Every array has a row for each copy and a column for each stove."""

    def __init__(self, twin: Twin, valve_step: float, copies: int, seed: int) -> None:
        self.burns = burns = Burns(twin, copies, seed)
        self.valve_step, self.teacher = valve_step, Teacher(burns)
        self.stoves = [twin.profile.stoves[name] for name in burns.names]
        shape = burns.lit.shape
        vary = Variation(seed + 1, shape, burns.seconds, randomise=1.0)
        self.rng = rng = vary.rng
        self.seeker_error = Drift(vary, np.full(shape, SEEKER_ERROR), SEEKER_ERROR_SECONDS)
        self.probe_size = rng.uniform(*PROBE_SIZES, shape).clip(0)
        self.probe_seconds = rng.uniform(*PROBE_SECONDS, shape)
        hottest = np.array([max(twin.stoves[name].dome) for name in burns.names])
        capped = rng.random(shape) < CAPPED_SHARE
        self.dome_target = np.where(capped, hottest - rng.uniform(*CAP_DEPTHS, shape), 2 * hottest)
        self.slip, self.slip_left = np.zeros((2, *shape), int)
        self.position = burns.measured["gas_valve"]

    def play(self, samples: int, pupil: Pupil | None = None) -> list[Episode]:
        """The burns that follow, steered by the pupil or else by the teacher."""
        windows = np.zeros((*self.position.shape, WINDOW, len(TwinRecord._fields)), np.float32)
        rows = []
        for _ in range(samples):
            active = past_light_off(self.burns)
            record, excess = self._observe()
            action = label = right_action(excess, record.step)
            records = np.stack(record, axis=-1)
            if pupil:
                latest = SCALING(records.astype(np.float32))[:, :, None]
                windows = np.concatenate([windows[:, :, 1:], latest], axis=2)
                windows[~active] = 0
                q = pupil(windows.reshape(-1, *windows.shape[2:]))
                action = q.argmax(axis=-1).reshape(label.shape)
            action = self._with_slips(action)
            rows.append((active, records, action, label, excess))
            self._move(np.where(active, action - Action.HOLD, 0))
        columns = [np.stack(column, axis=2) for column in zip(*rows, strict=True)]
        return [
            episode
            for stove in np.ndindex(self.position.shape)
            for episode in _episodes(*(column[stove] for column in columns))
        ]

    def _observe(self) -> tuple[TwinRecord, Floats]:
        burns, measured = self.burns, self.burns.measured
        best = burns.best_ratio * (1 + self.seeker_error.step())
        side = 1 - 2 * (burns.burn_seconds // self.probe_seconds % 2)
        aim = best * (1 + side * self.probe_size)
        before, self.position = self.position, measured["gas_valve"]
        record = TwinRecord.of(
            ratio=true_ratio(burns) * self._gauge_error("air") / self._gauge_error("gas"),
            best=best,
            aim=aim,
            moved=self.position - before,
            valve_step=self.valve_step,
            gas_gain=self._gas_gain(),
            over_target=measured["dome_temp"] - self.dome_target,
        )
        return record, self.teacher.excess_gas(aim, self.dome_target)

    def _gauge_error(self, line: str) -> Floats:
        """What a gauge's noise does to a soft flow. The seeker takes up the slower errors."""
        shown = self.burns.measured[f"{line}_pressure"] / getattr(self.burns, line).pressure
        power = [getattr(stove, line).pressure_power for stove in self.stoves]
        return np.nan_to_num(shown, nan=1.0) ** power

    def _gas_gain(self) -> Floats:
        at = self.position.clip(*self.burns.twin.site.limits.gas_valve)
        no_gauge = np.full(len(at), np.nan)
        flows = [s.gas.flows(at[:, i] + [[0], [1]], no_gauge) for i, s in enumerate(self.stoves)]
        return np.column_stack([np.log(opened / now) for now, opened in flows])

    def _with_slips(self, action: NDArray[np.intp]) -> NDArray[np.intp]:
        begins = self.rng.random(action.shape) < SLIP_CHANCE
        self.slip[begins] = self.rng.integers(len(Action), size=begins.sum())
        self.slip_left[begins] = self.rng.integers(LONGEST_SLIP, size=begins.sum()) + 1
        self.slip_left -= 1
        return np.where(self.slip_left >= 0, self.slip, action)

    def _move(self, direction: NDArray[np.intp]) -> None:
        target = self.position + direction * self.valve_step
        allowed = target.clip(*self.burns.twin.site.limits.gas_valve)
        self.burns.step(gas=np.where(direction, allowed, np.nan))


def _episodes(
    active: NDArray[np.bool_],
    records: Floats,
    action: NDArray[np.intp],
    label: NDArray[np.intp],
    excess: Floats,
) -> list[Episode]:
    """One stove's samples, cut into its burns."""
    reward = -MISS_COST * np.abs(excess[1:]) - MOVE_COST * (action[:-1] != Action.HOLD)
    edges = np.flatnonzero(np.diff(active, prepend=False, append=False)).reshape(-1, 2)
    burns = [(slice(first, end), slice(first, end - 1)) for first, end in edges if end - first > 1]
    return [
        Episode(records[seen], action[moves], label[moves], reward[moves], finished=False)
        for seen, moves in burns
    ]
