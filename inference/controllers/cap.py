"""Hold the dome at its target by running lean, once the hottest flame would pass it."""

from msgspec import Struct

# 1% of excess air takes about 4 °C off a blast-furnace-gas flame. At this gain the loop stays
# stable even with a thermocouple that sees all of that within half a minute.
LEAN_PER_DEGREE = 0.004
RESET_SECONDS = 100.0
SMOOTHING_SECONDS = 9.0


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
