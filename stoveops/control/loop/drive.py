"""Cut the way to a target into steps that keep the step and rate limits, through backlash."""

from msgspec import Struct

from stoveops.process.site import Limits

Span = tuple[float, float]

MINUTE = 60.0
RESOLUTION = 0.05  # % of travel; no actuator follows less
NUDGE = 0.15  # %: a change of command this small leaves the valve as good as settled
SETTLED_SECONDS = (5.5, 16.0)  # after a move: when what is left of it shows the slack
SLACK_LEARNING = 0.3  # of each observation
MOST_SLACK = 0.8  # of a step, so that a step always has room for movement


def _burst(limits: Limits) -> float:
    return min(limits.valve_step_max, limits.valve_rate_max / 2)


class Drive(Struct, array_like=True):
    """One valve."""

    command: float | None = None  # the last write, while the valve can be taken to follow it
    moved: float = 0.0  # when the command last changed by more than a nudge
    opening: bool = True
    opening_slack: float = 0.0  # command less position, at rest after opening
    closing_slack: float = 0.0
    spent: float = 0.0  # % of travel that the rate limit has not yet paid off

    def rested(self, limits: Limits, seconds: float) -> "Drive":
        """A drive that starts from the measured position, `seconds` from now."""
        return Drive(spent=self._debt_after(limits, seconds))

    def allow_for_step(self, limits: Limits, seconds: float) -> None:
        """Another writer has sent a step within the last `seconds`."""
        self.command, self.spent = None, _burst(limits)
        self.spent = self._debt_after(limits, seconds)

    def _debt_after(self, limits: Limits, seconds: float) -> float:
        """One burst, and what is paid off in the rest of a minute, add up to the rate limit."""
        rest_of_minute = max(MINUTE - seconds, MINUTE / 2)
        paid = (limits.valve_rate_max - _burst(limits)) * max(seconds, 0.0) / rest_of_minute
        return max(0.0, self.spent - paid)

    def observe(self, limits: Limits, position: float | None, now: float, seconds: float) -> None:
        self.spent = self._debt_after(limits, seconds)
        if self.command is None:
            return
        if position is None or abs(self.command - position) > limits.valve_step_max + RESOLUTION:
            self.command = None  # something else has moved the valve
        elif (
            now - self.moved >= SETTLED_SECONDS[0]
            and now - seconds - self.moved < SETTLED_SECONDS[1]
        ):
            most = MOST_SLACK * limits.valve_step_max
            left = min(max(self.command - position, -most), most)
            if self.opening:
                self.opening_slack += SLACK_LEARNING * (left - self.opening_slack)
            else:
                self.closing_slack += SLACK_LEARNING * (left - self.closing_slack)

    def through_slack(self, position: float, target: float) -> float:
        """The command that brings the measured position to `target`."""
        if abs(target - position) < RESOLUTION:
            return target
        if target > position:
            return target + max(self.opening_slack, 0.0)
        return target + min(self.closing_slack, 0.0)

    def next_step(
        self, limits: Limits, position: float, command: float, span: Span
    ) -> float | None:
        """The write that leads toward `command` and ends inside `span`, if there is one."""
        start = position if self.command is None else self.command
        step, allowance = limits.valve_step_max, _burst(limits) - self.spent
        low = max(position - step, start - allowance, span[0], min(position, command))
        high = min(position + step, start + allowance, span[1], max(position, command))
        write = min(max(command, low), high)
        if low > high or max(abs(write - position), abs(write - start)) < RESOLUTION:
            return None
        return write

    def record(self, position: float, write: float, now: float) -> None:
        change = write - (position if self.command is None else self.command)
        self.spent += abs(change)
        if abs(change) > NUDGE or now - self.moved > SETTLED_SECONDS[1]:
            self.moved, self.opening = now, write > position
        self.command = write
