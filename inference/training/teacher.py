"""A teacher that sees inside the twin: the true ratio, and the heat on its way to the dome."""

import numpy as np
from numpy.typing import NDArray

from inference.policy.card import Action
from inference.profile.statistics import Floats
from inference.seeking.flame import LEAN_SLOPE
from inference.twin import Burns

LEANEST = 15.0  # % over the aim; the guard's lean bound is about here
CAP_FIRMNESS = 0.5  # the share of the dome's foreseen error that it sets out to correct
DEADBAND = 0.75  # of a step: over a half, so that a step never calls for its own reversal


class Teacher:
    def __init__(self, burns: Burns) -> None:
        self.burns, response = burns, burns.twin.response
        self._gain = response.gain
        self._follow = 1 - np.exp(-burns.seconds / (response.lag + response.dead_time))
        self._felt_loss = np.zeros(burns.lit.shape)

    def excess_gas(self, aim: Floats, dome_target: Floats) -> Floats:
        """% more gas than is right: the aim, or leaner where that would overheat the dome.

        Call it once for each step of the twin.
        """
        burns = self.burns
        loss = burns.flame_loss * past_light_off(burns)
        self._felt_loss += self._follow * (loss - self._felt_loss)
        foreseen = burns.dome - self._gain * (loss - self._felt_loss) - dome_target
        for_dome = CAP_FIRMNESS * foreseen / (self._gain * LEAN_SLOPE)
        for_aim = 100 * (1 - true_ratio(burns) / aim)
        return for_dome.clip(for_aim, for_aim + LEANEST)


def true_ratio(burns: Burns) -> Floats:
    return (burns.air.flow + 1) / (burns.gas.flow + 1)  # the ones keep a shut stove finite


def right_action(excess_gas: Floats, step: Floats) -> NDArray[np.intp]:
    """Both are in % of gas flow."""
    band = DEADBAND * step
    return Action.HOLD - (excess_gas > band) + (excess_gas < -band)


def past_light_off(burns: Burns) -> NDArray[np.bool_]:
    return burns.lit & (burns.burn_seconds > burns.twin.site.limits.light_off_seconds)
