"""Turn advice that changes with every sample into a target that a person can read and approve."""

from math import copysign

from msgspec import Struct, field

from stoveops.process.advice import Phrase, Valves, say
from stoveops.process.signals import Reading

SMOOTHING_SECONDS = 15.0
GRAIN = 0.5  # % of travel: targets are multiples of it
WORTH_ASKING = 1.0  # % of travel
# A controller that thinks in single steps asks for a larger move by asking again and again.
INSISTENCE = 0.9
LEAST_CONVICTION = 0.3
STANDS_SECONDS = 45.0  # unless it is carried out, or the advice turns against it
REACHED = 0.3  # % of travel
WORTH_REPLACING = 1.5

NOTHING_TO_ASK = say("No move is large enough to be worth making.")


class Wish(Struct, array_like=True):
    """For one valve."""

    change: float = 0.0  # the advised move, smoothed
    direction: float = 0.0  # its sign, smoothed
    target: float | None = None
    opens: bool = False
    age: float = 0.0

    def update(self, position: float | None, advised: float | None, seconds: float) -> bool:
        """Whether there is a new target."""
        if position is None:
            self.target = None
            return False
        change = 0.0 if advised is None else advised - position
        weight = seconds / (SMOOTHING_SECONDS + seconds)
        self.change += weight * (change - self.change)
        self.direction += weight * ((change > 0) - (change < 0) - self.direction)
        self.age += seconds
        if self.target is not None and self._is_over(position, self.target):
            self.target, self.change, self.direction = None, 0.0, 0.0
        wanted = abs(self.change) >= WORTH_ASKING or abs(self.direction) >= INSISTENCE
        if not wanted or change * self.change <= 0:
            return False
        # The smoothed move lags a new wish by just as much as its smoothed sign does.
        lasting = self.change / max(abs(self.direction), LEAST_CONVICTION)
        size = max(abs(change + lasting) / 2, WORTH_ASKING)
        target = round((position + copysign(size, change)) / GRAIN) * GRAIN
        if self.target is not None and (
            self.age < STANDS_SECONDS or abs(target - self.target) < WORTH_REPLACING
        ):
            return False
        self.target, self.opens, self.age = target, change > 0, 0.0
        return True

    def _is_over(self, position: float, target: float) -> bool:
        forward = 1 if self.opens else -1
        still_advised = forward * self.change
        return (
            forward * (target - position) <= REACHED
            or still_advised <= -WORTH_ASKING / 2
            or (self.age >= STANDS_SECONDS and still_advised < REACHED / 2)
        )


class Standing(Struct, array_like=True):
    gas: Wish = field(default_factory=Wish)
    air: Wish = field(default_factory=Wish)
    reason: Phrase | None = None  # as it was when the target was set

    def propose(
        self, reading: Reading, advised: Valves, reason: Phrase, seconds: float
    ) -> tuple[Valves, Phrase]:
        new_gas = self.gas.update(reading.gas_valve, advised.gas, seconds)
        new_air = self.air.update(reading.air_valve, advised.air, seconds)
        target = Valves(self.gas.target, self.air.target)
        if new_gas or new_air or not target:
            self.reason = reason if target else None
        return target, self.reason or (NOTHING_TO_ASK if advised else reason)
