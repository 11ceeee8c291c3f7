"""An extended Kalman filter over the gas that a battery shares and the domes that it heats.

Stronger gas needs more air and burns hotter, so it shows twice: at once in the level of every
dome, and slowly in how each dome answers a change of its own ratio. Ratios are in % of the usual.
"""

from math import exp, log

import numpy as np

from inference.seeking.flame import shortfall

# The battery's states: the gas's strength, then what the filter learns of the plant.
GAS, LOG_SEEN, HEAT, LOG_WIDTH, LOG_LAG = range(5)
SHARED = 5
# Each stove's: its own best ratio less the shared one, its dome reading, what its brickwork
# adds to that reading, and how fast that part rises.
OFFSET, DOME, BRICK, RISE = range(4)
EACH = 4

GAS_SPREAD, GAS_SECONDS = 4.0, 3600.0
OFFSET_SPREAD = 1.0
OFFSET_DRIFT = 0.2**2 / 3600
# Typical value, standard deviation.
PLANT = {
    LOG_SEEN: (log(0.45), 0.3),  # the share of a flame's change that the dome soon shows
    HEAT: (7.0, 1.0),  # °C of flame for 1% of best ratio
    LOG_WIDTH: (log(2.5), 0.4),
    LOG_LAG: (0.0, 0.4),  # over the profile's
}
PLANT_SECONDS = 5 * 86_400.0
MOST_DEVIATIONS = 3.0
SOAK_SECONDS = 1000.0
RISE_SECONDS = 1500.0
BRICK_NOISE = 0.002
COMMON_NOISE = 0.002
RISE_NOISE = 1e-7
RISE_DOUBT = 1e-4
INPUT_NOISE = 0.01
FIRST_BRICK_SPREAD, FIRST_RISE_SPREAD = 30.0, 0.1
OUTLIER = 3.0
BLUR = 1.0


class Belief:
    """The mean and covariance, unpacked for one update."""

    def __init__(self, stoves: int, stored: bytes = b"") -> None:
        size = self.size = SHARED + EACH * stoves
        if stored:
            table = np.frombuffer(stored).reshape(size + 1, size).copy()
            self.mean, self.covariance = table[0], table[1:]
            return
        self.mean, variances = np.zeros(size), np.zeros(size)
        variances[GAS] = GAS_SPREAD**2
        variances[SHARED + OFFSET :: EACH] = OFFSET_SPREAD**2
        for state, (typical, spread) in PLANT.items():
            self.mean[state], variances[state] = typical, spread**2
        self.covariance = np.diag(variances)

    def packed(self) -> bytes:
        return self.mean.tobytes() + ((self.covariance + self.covariance.T) / 2).tobytes()

    def best(self, stove: int) -> tuple[float, float]:
        """The stove's best ratio, and its variance."""
        own, cell = SHARED + EACH * stove + OFFSET, self.covariance.item
        variance = cell(GAS, GAS) + 2 * cell(GAS, own) + cell(own, own)
        return self.mean.item(GAS) + self.mean.item(own), max(variance, 0.0)

    def begin(self, stove: int, dome: float, noise: float) -> None:
        """Start to follow a dome, knowing nothing of its brickwork."""
        first = SHARED + EACH * stove
        own = slice(first + DOME, first + EACH)
        self.mean[own] = dome, dome, 0.0
        self.covariance[own, :] = self.covariance[:, own] = 0.0
        self.covariance[own, own] = np.diag((noise, FIRST_BRICK_SPREAD**2, FIRST_RISE_SPREAD**2))

    def predict(self, seconds: float, firing: dict[int, tuple[float, float]]) -> None:
        """`firing` gives the ratio and the dome's lag of each stove that is being followed."""
        old = self.mean.tolist()
        new, moves, noise = old.copy(), np.eye(self.size), np.zeros((self.size, self.size))
        fade = moves[GAS, GAS] = exp(-seconds / GAS_SECONDS)
        new[GAS] *= fade
        noise[GAS, GAS] = GAS_SPREAD**2 * (1 - fade * fade)
        for state, (_, spread) in PLANT.items():
            noise[state, state] = spread**2 * min(seconds / PLANT_SECONDS, 1.0)
        for own in range(SHARED + OFFSET, self.size, EACH):
            noise[own, own] = OFFSET_DRIFT * min(seconds, 86400)
        seen, width = exp(old[LOG_SEEN]), exp(old[LOG_WIDTH])
        for stove, (ratio, lag) in firing.items():
            offset, dome, brick, rise = range(SHARED + EACH * stove, SHARED + EACH * (stove + 1))
            best, doubt = self.best(stove)
            loss, slope, by_width = shortfall(ratio - best, width, BLUR * doubt)
            flame = seen * (old[HEAT] * old[GAS] - loss)
            by_shared = (seen * (old[HEAT] + slope), flame, seen * old[GAS], -seen * by_width)
            lags = seconds / (lag * exp(old[LOG_LAG]))
            follow, soak, ebb = 1 - exp(-lags), seconds / SOAK_SECONDS, seconds / RISE_SECONDS
            ahead = flame + old[brick] - old[dome]
            new[dome] += follow * ahead
            new[brick] += seconds * old[rise] + soak * flame
            new[rise] -= ebb * (old[rise] + flame / SOAK_SECONDS)
            for row, share in ((dome, follow), (brick, soak), (rise, -ebb / SOAK_SECONDS)):
                moves[row, :LOG_LAG] = [share * each for each in by_shared]
                moves[row, offset] = share * seen * slope
            moves[dome, LOG_LAG] = -lags * (1 - follow) * ahead
            moves[dome, dome], moves[dome, brick] = 1 - follow, follow
            moves[brick, rise], moves[rise, rise] = seconds, 1 - ebb
            noise[dome, dome] = (follow * seen * slope) ** 2 * INPUT_NOISE * 9
            for other in firing:
                noise[brick, SHARED + EACH * other + BRICK] = COMMON_NOISE * seconds
            noise[brick, brick] += BRICK_NOISE * seconds
            noise[rise, rise] = (
                RISE_NOISE + RISE_DOUBT * (old[rise] + flame / SOAK_SECONDS) ** 2
            ) * seconds
        self.mean = np.array(new)
        self.covariance = moves @ self.covariance @ moves.T + noise

    def correct(self, stove: int, dome: float, noise: float) -> float:
        """Take in a dome reading whose variance is `noise`. Returns the surprise, in deviations."""
        state = SHARED + EACH * stove + DOME
        column = self.covariance[state].copy()
        miss, expected = dome - self.mean.item(state), column.item(state) + noise
        surprise = miss / expected**0.5
        gain = column / expected
        self.mean += gain * miss
        self.covariance -= gain[:, None] * column
        for state, (typical, spread) in PLANT.items():
            reach = MOST_DEVIATIONS * spread
            self.mean[state] = min(max(self.mean.item(state), typical - reach), typical + reach)
        return surprise
