"""A teacher that sees inside the twin: the true ratio, and the heat on its way to the dome."""

import numpy as np
from numpy.typing import NDArray

from inference.policy.card import Action
from inference.profile.statistics import Floats
from inference.seeking.flame import LEAN_SLOPE
from inference.twin import Burns

LEANEST = 15.0  # % over the aim; the guard's lean bound is about here
FORESIGHT_SECONDS = 90.0
CAP_FIRMNESS = 0.5  # the share of the dome's foreseen error that it sets out to correct
DEADBAND = 0.75  # of a step: over a half, so that a step never calls for its own reversal
LEAST_DEADBAND = 0.65  # % of gas flow: the flame's peak is too round to pay for a finer one


class Teacher:
    def __init__(self, burns: Burns) -> None:
        self.burns, response = burns, burns.twin.response
        # The dome feels the flame in two parts, a fast and a slow.
        shares = np.array([response.gain, max(1 - response.gain, 0)])
        lags = np.array([response.lag, response.soak_seconds]) + response.dead_time
        self._seen_soon = shares * (1 - np.exp(-FORESIGHT_SECONDS / lags))
        self._follow = 1 - np.exp(-burns.seconds / lags)
        self._felt_loss = np.zeros((*burns.lit.shape, len(lags)))

    def excess_gas(self, aim: Floats, dome_target: Floats) -> Floats:
        """% more gas than is right: the aim, or leaner where that would overheat the dome.

        Call it once for each step of the twin.
        """
        burns = self.burns
        loss = (burns.flame_loss * past_light_off(burns))[..., None]
        self._felt_loss += self._follow * (loss - self._felt_loss)
        foreseen = burns.dome - (loss - self._felt_loss) @ self._seen_soon - dome_target
        for_dome = CAP_FIRMNESS * foreseen / (self._seen_soon.sum() * LEAN_SLOPE)
        for_aim = 100 * (1 - true_ratio(burns) / aim)
        return for_dome.clip(for_aim, np.maximum(for_aim + LEANEST, 0))


def true_ratio(burns: Burns) -> Floats:
    return (burns.air.flow + 1) / (burns.gas.flow + 1)  # the ones keep a shut stove finite


def right_action(excess_gas: Floats, step: Floats) -> NDArray[np.intp]:
    """Both are in % of gas flow."""
    band = np.maximum(DEADBAND * step, LEAST_DEADBAND)
    return Action.HOLD - (excess_gas > band) + (excess_gas < -band)


def past_light_off(burns: Burns) -> NDArray[np.bool_]:
    return burns.lit & (burns.burn_seconds > burns.twin.site.limits.light_off_seconds)
