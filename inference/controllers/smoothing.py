"""Tell a gauge's noise from the real wander of what it measures."""

from math import sqrt

from msgspec import Struct

LEARNING = 0.002  # of each reading: about half an hour of them
LARGEST_LEARNED = 0.05  # a larger change is an event, and says nothing of the noise
LEAST_WANDER = 0.02  # variance of a real change, over that of the noise
JUMP_DEVIATIONS = 4.0


class Smoother(Struct, array_like=True):
    """The best filter for a random walk under white noise, which tunes itself.

    Noise makes each change undo a part of the one before, and real wander does not.
    """

    last: float | None = None
    level: float = 0.0
    change: float = 0.0
    square: float = 0.0  # mean of a change squared: the wander, and twice the noise
    echo: float = 0.0  # mean of a change times the one before: minus the noise

    def noise_in(self, value: float) -> float:
        change = 0.0 if self.last is None else value - self.last
        change = min(max(change, -LARGEST_LEARNED), LARGEST_LEARNED)
        self.square += LEARNING * (change * change - self.square)
        self.echo += LEARNING * (change * self.change - self.echo)
        self.last, self.change = value, change
        miss = value - self.level
        if self.echo >= 0 or miss * miss > JUMP_DEVIATIONS**2 * self.square:
            self.level = value
        else:
            wander = max(self.square / -self.echo - 2, LEAST_WANDER)
            self.level += miss * 2 / (1 + sqrt(1 + 4 / wander))
        return value - self.level
