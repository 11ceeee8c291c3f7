"""Take a burner to its paced firing rate. Air leads gas upward, and follows it downward."""

from math import log

from msgspec import Struct

from stoveops.process.advice import Burner, Pace
from stoveops.process.site import Limits

# Shares of a flow, or of the ratio.
DEADBAND, CAPPED_DEADBAND = 0.025, 0.008
LEAD = 0.025  # by which the flame goes lean while the rate moves
GAS_TOLERANCE = 0.006  # the ratio's own deadband leaves this much undone
MOST_MOVE = 0.25
REST_SECONDS, CAPPED_REST_SECONDS = 240.0, 30.0
GIVE_UP_SECONDS = 180.0
FLOW_SECONDS = 45.0  # over which the air pressure's wander is averaged
ARRIVED = 0.3  # % of travel


class AirMove(Struct, array_like=True):
    goal: float | None = None  # the position that the air valve is on its way to
    seconds: float = REST_SECONDS  # since the goal was set
    error: float = 0.0  # log of the paced rate over the present one, smoothed

    def aim(self, burner: Burner, pace: Pace, flows: tuple[float, float], limits: Limits) -> float:
        """The share by which air has yet to change. `flows` are gas and air, in ratio."""
        position, seconds = burner.reading.air_valve, burner.seconds
        assert position is not None, "there are no flows without it"
        error = log(pace.rate / (pace.per_gas * flows[0] + pace.per_air * flows[1]))
        self.seconds += seconds
        if self.goal is None:
            self.error += (error - self.error) * seconds / (FLOW_SECONDS + seconds)
        elif abs(self.goal - position) <= ARRIVED or self.seconds > GIVE_UP_SECONDS:
            self.goal, self.error = None, error
        over = pace.capped and error < 0
        deadband, rest = (
            (CAPPED_DEADBAND, CAPPED_REST_SECONDS) if over else (DEADBAND, REST_SECONDS)
        )
        urgent = abs(error) > 3 * DEADBAND and self.goal is None and self.seconds > FLOW_SECONDS
        if urgent or (self.goal is None and self.seconds >= rest and abs(self.error) > deadband):
            change = min(max(error, -MOST_MOVE), MOST_MOVE) / burner.air_gain
            low, high = limits.air_valve
            self.goal, self.seconds = min(max(position + change, low), high), 0.0
        return 0.0 if self.goal is None else (self.goal - position) * burner.air_gain


def gas_lead(change: float) -> float:
    """How much leaner the gas valve should aim, to make way for this change of air."""
    return min(max(-change, 0.0), LEAD)


def air_step(change: float, lean: float) -> float:
    """The part of the change that air may make now, with the flame `lean` of its aim."""
    if change > 0:
        return min(change, max(LEAD - lean, 0.0))
    return max(change, -max(lean + GAS_TOLERANCE, 0.0))
