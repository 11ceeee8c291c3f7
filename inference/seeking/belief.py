"""An extended Kalman filter over the gas that a battery shares and the domes that it heats.

Stronger gas needs more air and burns hotter, so it shows twice: at once in the level of every
dome, and slowly in how each dome answers a change of its own ratio. Ratios are in % of the usual.

    flame = seen * (heat * gas - shortfall(ratio - gas - offset))
    dome  = lagged(flame + brick), where brick soaks up the flame and has a trend of its own
"""

from math import exp, log

import numpy as np
from msgspec.structs import replace

from inference.profile.statistics import Floats
from inference.profile.traits import DomeTraits
from inference.seeking.flame import shortfall

# The battery's states: the gas's strength, then the traits that the filter goes on learning.
GAS, LOG_SEEN, HEAT, LOG_WIDTH, LOG_LAG = range(5)
SHARED = 5
TRAITS = slice(LOG_SEEN, SHARED)
# Each stove's: its own best ratio less the shared one, its dome reading, what its brickwork
# adds to that reading, and how fast that part rises.
OFFSET, DOME, BRICK, RISE = range(4)
EACH = 4

TRAIT_SPREADS = np.array([0.35, 1.5, 0.45, 0.4])  # between plants
TRAIT_SECONDS = 20 * 86_400.0  # in which a plant may drift as far as plants differ
MOST_SPREADS = 3.5
GAS_SECONDS = 3600.0  # over which the gas returns to its usual strength
OFFSET_SPREAD = 1.0
MOST_GAS = 25.0
SOAK_SECONDS = 1000.0  # in which the brickwork adds as much again as the dome first showed
RISE_SECONDS = 1500.0  # over which a trend dies away
FIRST_BRICK_SPREAD, FIRST_RISE_SPREAD = 30.0, 0.1  # °C, and °C a second
# Variances gained in a second.
OFFSET_NOISE = 0.2**2 / 3600  # a soft meter creeps
BRICK_NOISE = 0.002
COMMON_NOISE = 0.002  # preheat and moisture move every flame, and leave the best ratio alone
RISE_NOISE = 1e-7
RISE_DOUBT = 1e-4  # as a share of the trend squared: a steep trend bends
RATIO_NOISE = 0.3**2  # of the soft ratio in one update


class Belief:
    """The mean and covariance, unpacked. `doubt` scales how far `traits` may be wrong."""

    def __init__(self, stoves: int, traits: DomeTraits, doubt: float, stored: bytes = b"") -> None:
        size = self.size = SHARED + EACH * stoves
        self._given = traits
        if stored:
            table = np.frombuffer(stored).reshape(size + 1, size).copy()
            self.mean, self.covariance = table[0], table[1:]
            return
        self.mean, variances = np.zeros(size), np.zeros(size)
        self.mean[TRAITS], variances[TRAITS] = _as_states(traits), (doubt * TRAIT_SPREADS) ** 2
        variances[GAS] = traits.gas_spread**2
        variances[SHARED + OFFSET :: EACH] = OFFSET_SPREAD**2
        self.covariance = np.diag(variances)

    def packed(self) -> bytes:
        return self.mean.tobytes() + ((self.covariance + self.covariance.T) / 2).tobytes()

    def traits(self) -> DomeTraits:
        seen, heat, width, lag = self.mean[TRAITS].tolist()
        return replace(self._given, seen=exp(seen), heat=heat, width=exp(width), lag=exp(lag))

    def best(self, stove: int) -> tuple[float, float]:
        """The stove's best ratio, and its variance."""
        own, cell = SHARED + EACH * stove + OFFSET, self.covariance.item
        variance = cell(GAS, GAS) + 2 * cell(GAS, own) + cell(own, own)
        return self.mean.item(GAS) + self.mean.item(own), max(variance, 0.0)

    def begin(self, stove: int, dome: float, noise: float) -> None:
        """Start to follow a dome, knowing nothing of its brickwork."""
        own = slice(SHARED + EACH * stove + DOME, SHARED + EACH * (stove + 1))
        self.mean[own] = dome, dome, 0.0
        self.covariance[own, :] = self.covariance[:, own] = 0.0
        self.covariance[own, own] = np.diag((noise, FIRST_BRICK_SPREAD**2, FIRST_RISE_SPREAD**2))

    def predict(self, seconds: float, ratios: dict[int, float], unrest: float) -> None:
        """`ratios` are of the stoves being followed. `unrest` scales what may have changed."""
        old = self.mean.tolist()
        moves, noise = np.eye(self.size), np.zeros(self.size)
        fade = moves[GAS, GAS] = exp(-seconds / GAS_SECONDS)
        noise[GAS] = self._given.gas_spread**2 * min((1 - fade * fade) * unrest, 1.0)
        noise[SHARED + OFFSET :: EACH] = min(OFFSET_NOISE * seconds, OFFSET_SPREAD**2)
        noise[TRAITS] = TRAIT_SPREADS**2 * min(seconds / TRAIT_SECONDS, 1.0)
        for stove, ratio in ratios.items():
            self._predict_dome(stove, ratio, seconds, unrest, old, moves, noise)
        self.mean[GAS] *= fade
        self.covariance = moves @ self.covariance @ moves.T
        self.covariance.flat[:: self.size + 1] += noise
        bricks = slice(SHARED + BRICK, None, EACH)
        self.covariance[bricks, bricks] += COMMON_NOISE * seconds * unrest

    def _predict_dome(
        self,
        stove: int,
        ratio: float,
        seconds: float,
        unrest: float,
        old: list[float],
        moves: Floats,
        noise: Floats,
    ) -> None:
        """Advance one dome's means, and fill in its rows of the Jacobian `moves` and `noise`."""
        offset, dome, brick, rise = range(SHARED + EACH * stove, SHARED + EACH * (stove + 1))
        best, doubt = self.best(stove)
        loss, slope, by_width = shortfall(ratio - best, exp(old[LOG_WIDTH]), doubt)
        seen = exp(old[LOG_SEEN])
        flame = seen * (old[HEAT] * old[GAS] - loss)
        lags = seconds / exp(old[LOG_LAG])
        follow, soak, ebb = 1 - exp(-lags), seconds / SOAK_SECONDS, seconds / RISE_SECONDS
        ahead, trend = flame + old[brick] - old[dome], old[rise] + flame / SOAK_SECONDS
        self.mean[dome : rise + 1] += follow * ahead, seconds * trend, -ebb * trend
        by_shared = (seen * (old[HEAT] + slope), flame, seen * old[GAS], -seen * by_width)
        for row, share in ((dome, follow), (brick, soak), (rise, -ebb / SOAK_SECONDS)):
            moves[row, :LOG_LAG] = [share * each for each in by_shared]
            moves[row, offset] = share * seen * slope
        moves[dome, LOG_LAG] = -lags * (1 - follow) * ahead
        moves[dome, dome], moves[dome, brick] = 1 - follow, follow
        moves[brick, rise], moves[rise, rise] = seconds, 1 - ebb
        noise[dome] = (follow * seen * slope) ** 2 * RATIO_NOISE * unrest
        noise[brick] = BRICK_NOISE * seconds * unrest
        noise[rise] = (RISE_NOISE + RISE_DOUBT * trend * trend) * seconds

    def correct(self, stove: int, dome: float, noise: float) -> tuple[float, float]:
        """Take in a dome reading of variance `noise`. Gives the miss, and its expected variance."""
        state = SHARED + EACH * stove + DOME
        column = self.covariance[state].copy()
        miss, expected = dome - self.mean.item(state), column.item(state) + noise
        gain = column / expected
        self.mean += gain * miss
        self.covariance -= gain[:, None] * column
        return miss, expected

    def keep_plausible(self, doubt: float) -> None:
        given, reach = _as_states(self._given), MOST_SPREADS * doubt * TRAIT_SPREADS
        self.mean[TRAITS] = np.minimum(np.maximum(self.mean[TRAITS], given - reach), given + reach)
        self.mean[GAS] = min(max(self.mean.item(GAS), -MOST_GAS), MOST_GAS)


def _as_states(traits: DomeTraits) -> tuple[float, ...]:
    return log(traits.seen), traits.heat, log(traits.width), log(traits.lag)
