"""A confidence interval for a mean difference, which holds however often it is looked at.

The differences come from pairs of blocks whose order a coin decided. Slow changes in the plant
make neighbouring blocks alike, but the coin gives that likeness a random sign in each pair, so
the differences are uncorrelated even though the blocks are not.

An ordinary t interval that is checked after every pair will exclude the truth sooner or later.
This is a confidence sequence instead: the means that a Bayes factor, with a normal prior on the
effect in units of the noise, has not rejected at 20 to 1. That factor is a martingale under the
true mean, so by Ville's inequality it ever gets there in at most one trial of twenty.
"""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

RISK = 0.05  # that any of a trial's intervals, on any day, misses the truth
# The prior's weight, in pairs. Any value is valid; this one is tightest at 6 to 20 pairs.
PRIOR_PAIRS = 0.5
NEGLIGIBLE = 1e-9  # a covariate that varies less than this is rounding error


class Estimate(Struct, frozen=True):
    mean: float
    spread: float  # standard deviation of one pair's difference, after the corrections
    weight: float  # the number of pairs that it is worth, after the corrections
    freedom: int  # degrees of freedom of `spread`

    def reach(self, more_pairs: int = 0) -> float:
        """Half the interval's width, now or after more pairs like these. Infinite at first."""
        weight, freedom = self.weight + more_pairs, self.freedom + more_pairs
        shrinkage = PRIOR_PAIRS / (PRIOR_PAIRS + weight)
        bar = (RISK**2 * shrinkage) ** (1 / (freedom + 1))
        if bar <= shrinkage:
            return math.inf
        return self.spread * math.sqrt(freedom * (1 - bar) / (bar - shrinkage) / weight)


def estimate(differences: Sequence[float], *covariates: Sequence[float]) -> Estimate | None:
    """The mean difference where every covariate is zero. None until the pairs can tell it."""
    if not differences:
        return None
    known = np.column_stack([np.ones(len(differences)), differences])
    basis, sizes, _ = np.linalg.svd(np.column_stack(covariates), full_matrices=False)
    basis = basis[:, sizes > NEGLIGIBLE]
    constant, rest = (known - basis @ (basis.T @ known)).T
    weight, freedom = float(constant @ constant), len(differences) - basis.shape[1] - 1
    if freedom < 1 or weight < NEGLIGIBLE:
        return None
    mean = float(constant @ rest) / weight
    spread = float(np.linalg.norm(rest - mean * constant)) / math.sqrt(freedom)
    return Estimate(mean, spread, weight, freedom)
