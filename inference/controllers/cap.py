"""Hold the dome at its target by running lean, once the hottest flame would pass it."""

from math import copysign

from msgspec import Struct

# 1% of excess air takes about 4 °C off a blast-furnace-gas flame. At this gain the loop stays
# stable even with a thermocouple that sees all of that within half a minute.
LEAN_PER_DEGREE = 0.005
RESET_SECONDS = 100.0
SMOOTHING_SECONDS = 9.0
AIR_STEP = 1.0  # % of travel
AIR_HYSTERESIS = 0.9  # of a step
AIR_REST_SECONDS = 120.0


class DomeCap(Struct, array_like=True):
    lean: float = 0.0  # log of the ratio to hold over the best ratio
    held: float = 0.0  # the part of `lean` that has built up over time
    excess: float | None = None  # °C over target, smoothed

    def update(self, excess: float, room: float, seconds: float) -> None:
        """`room` is the most that `lean` may be."""
        if self.excess is None:
            self.excess = excess
        self.excess += (excess - self.excess) * seconds / (SMOOTHING_SECONDS + seconds)
        push, room = LEAN_PER_DEGREE * self.excess, max(room, 0.0)
        self.held = min(max(self.held + push * seconds / RESET_SECONDS, 0.0), room)
        self.lean = min(max(self.held + push, 0.0), room)


class ExtraAir(Struct, array_like=True):
    """Lets air take over a lasting cap from the gas, so that the stove keeps its firing rate."""

    base: float  # the position before any was added
    goal: float
    rested: float = 0.0  # seconds at the goal

    def is_ours(self, position: float) -> bool:
        """False once a person, the guard or the PLC has put the valve elsewhere."""
        return abs(position - self.goal) <= 2 * AIR_STEP

    def target(self, position: float, extra: float, seconds: float) -> float | None:
        """The next position on the way to `extra` % of travel above the base."""
        if not self.is_ours(position):
            return None
        if abs(position - self.goal) > AIR_STEP / 3:
            return self.goal
        self.rested += seconds
        wanted = self.base + extra - self.goal
        if self.rested >= AIR_REST_SECONDS and abs(wanted) > AIR_HYSTERESIS * AIR_STEP:
            self.goal, self.rested = self.goal + copysign(AIR_STEP, wanted), 0.0
        return None
