"""Foresee the waste gas's rise. Less firing only slows it, so a cut must begin well ahead."""

from msgspec import Struct

from stoveops.process.advice import Burner

LEVEL_SECONDS, SLOPE_SECONDS = 60.0, 180.0
NEAR_SECONDS, FAR_SECONDS = 1200.0, 3600.0
FAR_SHARE = 0.4  # of the rise between those times: about what the least firing would leave
JOINED_SECONDS = 900.0  # the look ahead in a burn whose age is not known
SETTLING_SECONDS = 600.0  # after light-off, in which the thermocouple catches up with the flue gas
JUMP, AFTER_JUMP_SECONDS = 8.0, 120.0  # °C from its smoothed level: too fast to be the bricks


class WasteGasTrend(Struct, array_like=True):
    level: float | None = None  # °C, smoothed
    slope: float = 0.0  # °C a second
    rise: float = 0.0  # °C that it has yet to rise, in this burn
    burn: float = 0.0  # seconds, of this burn if its light-off was seen
    last_burn: float = 0.0
    unsettled: float = 0.0  # seconds for which a jump is still waited out

    def update(self, burner: Burner, usual_burn: float) -> None:
        value, timed = burner.reading.waste_gas_temp, burner.seen_light_off
        self.burn = burner.burn_seconds if timed else 0.0
        self.unsettled = max(self.unsettled - burner.seconds, 0.0)
        if value is not None and self.level is not None and abs(value - self.level) > JUMP:
            self.unsettled = AFTER_JUMP_SECONDS
        lighting = timed and self.burn < SETTLING_SECONDS
        if value is None or self.level is None or lighting or self.unsettled:
            self.level, self.slope, self.rise = value, 0.0, 0.0
            return
        seconds = burner.seconds
        slope = (value - self.level) / (LEVEL_SECONDS + seconds)
        self.level += slope * seconds
        self.slope += (slope - self.slope) * seconds / (SLOPE_SECONDS + seconds)
        # A burn that is overdue is taken to go on for as long again.
        left = abs((self.last_burn or usual_burn) - self.burn) if timed else JOINED_SECONDS
        near = min(left, NEAR_SECONDS)
        ahead = near + FAR_SHARE * (min(left, FAR_SECONDS) - near)
        self.rise = max(self.slope, 0.0) * ahead

    def end_burn(self) -> None:
        self.level, self.rise, self.last_burn = None, 0.0, self.burn
