"""Decide from later scans what became of a command that was sent."""

from typing import Literal

from msgspec import Struct

from stoveops.links.handshake import Result
from stoveops.links.points import Points, number
from stoveops.links.settings import LinkSettings
from stoveops.process.advice import Phrase, Valves, say
from stoveops.process.signals import Phase, Reading
from stoveops.process.site import Limits

# Of the site's step, by default: room for backlash, yet a valve that ignores a step is noticed.
TOLERANCE_SHARE = 0.8


class Verdict(Struct, frozen=True):
    status: Literal["confirmed", "refused", "expired", "unknown"]
    note: Phrase | None = None
    routine: bool = False  # to be expected of a healthy plant, so `auto` may go on


CONFIRMED = Verdict("confirmed", routine=True)
UNACKNOWLEDGED = Verdict("unknown", say("The PLC did not acknowledge it."))
REFUSALS = {
    Result.NOT_REMOTE: Verdict("refused", say("The PLC refused it: the stove is not in remote.")),
    Result.NOT_ON_GAS: Verdict(
        "refused", say("The PLC refused it: the stove is not on gas."), True
    ),
    Result.EXPIRED: Verdict("expired", say("It reached the PLC too late.")),
    Result.OUT_OF_LIMITS: Verdict(
        "refused", say("The PLC refused it: it is outside the PLC's limits.")
    ),
}


class Flight(Struct, frozen=True):
    """A command between its write and its verdict."""

    command_id: int
    sequence: int
    target: Valves
    sent: float  # on the monotonic clock

    def judge(
        self, points: Points, reading: Reading, now: float, link: LinkSettings, limits: Limits
    ) -> Verdict | None:
        """None while it is too early to say."""
        ack, result = (number(points, f"{reading.stove}.{field}") for field in ("ack", "result"))
        if ack != self.sequence or not result:
            overdue = now - self.sent > link.command_seconds
            return UNACKNOWLEDGED if overdue else None
        if result != Result.ACCEPTED:
            other = Verdict("refused", say("The PLC refused it with code {code:g}.", code=result))
            return next((v for code, v in REFUSALS.items() if code == result), other)
        tolerance = link.position_tolerance or TOLERANCE_SHARE * limits.valve_step_max
        miss = self._miss(reading, tolerance)
        if miss is None:
            return CONFIRMED
        if reading.phase not in (Phase.ON_GAS, None):
            return Verdict("unknown", say("The stove left gas before the read-back."), routine=True)
        overdue = now - self.sent > link.confirm_seconds
        return Verdict("unknown", miss) if overdue else None

    def _miss(self, reading: Reading, tolerance: float) -> Phrase | None:
        for valve, target, position in (
            (say("the gas valve"), self.target.gas, reading.gas_valve),
            (say("the air valve"), self.target.air, reading.air_valve),
        ):
            if target is not None and position is None:
                return say(
                    "The PLC accepted it, but {valve}'s position cannot be read.", valve=valve
                )
            if target is not None and position is not None and abs(position - target) > tolerance:
                return say(
                    "The PLC accepted it, but {valve} stands at {at:.1f}%, not {target:.1f}%.",
                    valve=valve,
                    at=position,
                    target=target,
                )
        return None
