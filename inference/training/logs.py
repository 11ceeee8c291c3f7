"""Turn a plant's logged burns into the paper's episodes (section 2)."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from inference.policy.card import Action, decision_period
from inference.policy.inputs import PAPER_SIGNALS
from inference.training.experiences import Episode
from stoveops.process.errors import InputError
from stoveops.process.history import History, StoveHistory
from stoveops.process.signals import Phase
from stoveops.process.site import Site

TRAINING_SHARE = 0.7
FEWEST_BURNS = 4
SHORTEST_BURN = 0.5  # of the site's usual one; the paper also leaves incomplete cycles out
LEAST_COMPLETE = 0.9  # share of a burn's rows that must hold all five signals
SMALLEST_MOVE = 0.15  # % of travel: more than one count of a position logged to 0.1

GAS_VALVE, DOME = PAPER_SIGNALS.index("gas_valve"), PAPER_SIGNALS.index("dome_temp")


class Logs(NamedTuple):
    """A plant's burns, split by burn so that no test window overlaps a training one."""

    training: list[Episode]
    test: list[Episode]

    @classmethod
    def split(cls, episodes: Sequence[Episode]) -> Self:
        order = np.random.default_rng(0).permutation(len(episodes))
        shuffled = [episodes[index] for index in order]
        cut = round(TRAINING_SHARE * len(episodes))
        return cls(shuffled[:cut], shuffled[cut:])


def logged_episodes(site: Site, history: History) -> list[Episode]:
    """Every usable burn of every stove, in order of light-off."""
    burns = [
        burn for stove in history.values() for burn in stove.runs(Phase.ON_GAS, site.gap_seconds)
    ]
    burns.sort(key=lambda burn: burn.time[0])
    episodes = [episode for burn in burns if (episode := _episode(site, burn))]
    if len(episodes) < FEWEST_BURNS:
        raise InputError(
            f"Training needs {FEWEST_BURNS} or more whole burns with {', '.join(PAPER_SIGNALS)}. "
            f"The history has {len(episodes)}."
        )
    return episodes


def _episode(site: Site, burn: StoveHistory) -> Episode | None:
    records = np.column_stack([burn[signal] for signal in PAPER_SIGNALS])
    complete = np.isfinite(records).all(axis=1)
    minutes = (burn.time[-1] - burn.time[0]) / 60
    if minutes < SHORTEST_BURN * site.battery.on_gas_minutes or complete.mean() < LEAST_COMPLETE:
        return None
    periods = np.floor((burn.time[complete] - burn.time[0]) / decision_period(site) + 0.5)
    records = records[complete][np.unique(periods, return_index=True)[1]]
    move = np.diff(records[:, GAS_VALVE])
    action = Action.HOLD + np.sign(move).astype(int) * (np.abs(move) > SMALLEST_MOVE)
    return Episode(records, action, action, reward=np.diff(records[:, DOME]))


def usual_step(site: Site, episodes: Sequence[Episode]) -> float:
    """The median logged move of the gas valve, in % of travel."""
    moves = np.concatenate(
        [np.diff(e.records[:, GAS_VALVE])[e.action != Action.HOLD] for e in episodes]
    )
    if not len(moves):
        raise InputError("The gas valves never move in this history, so there is nothing to copy.")
    return min(float(np.median(np.abs(moves))), site.limits.valve_step_max)
