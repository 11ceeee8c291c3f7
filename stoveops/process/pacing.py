"""What people ask of a battery as a whole, and the plan that answers it.

Times are in seconds since 1970. Gas is in Nm³/h as the plant's meters show it.
"""

from msgspec import Struct

from stoveops.process.advice import Phrase


class Demand(Struct, frozen=True):
    set_point: float | None = None  # °C of blast. None is the site file's.
    gas_allowance: float | None = None  # for all the stoves together. None is no limit.
    out_of_service: tuple[str, ...] = ()
    pacing: bool = True  # False leaves the firing rate alone. The reserve is still estimated.


USUAL_DEMAND = Demand()


class StovePlan(Struct, frozen=True, kw_only=True):
    """The minutes count from the plan's `time`."""

    reason: Phrase
    reserve: float  # the blast that it could hold now, over a whole blow: 1 is just enough
    holds_minutes: float  # for which it holds the set point, if it blows from now
    ready_minutes: float | None = None  # 0 is ready. None when not heating, or it will not be.
    needed_minutes: float | None = None  # until its next blow. None on blast or out of service.
    firing_rate: float | None = None  # planned, over its usual rate. None when not on gas.
    gas_flow: float | None = None  # at that rate. None on a stove with no gas meter.


class Changeover(Struct, frozen=True):
    outgoing: str
    incoming: str
    time: float  # advised
    usual_time: float  # by the plant's own timetable
    reason: Phrase


class Verdict(Struct, frozen=True):
    """Whether the battery can meet a demand, blow after blow."""

    met: bool
    reason: Phrase
    minutes: float | None = None  # until it is met: 0 is now, and None is never
    best_set_point: float | None = None  # when it is not met: the most that can be held
    gas_flow: float | None = None  # that the demand needs, for all the stoves together


class Plan(Struct, frozen=True, kw_only=True):
    time: float = 0.0  # when it was made. It is remade about once a minute, and at each change.
    unavailable: Phrase | None = None  # why there is no plan. All the rest is then empty.
    set_point: float | None = None
    floor: float | None = (
        None  # °C that reserves count down to: the set point, or a usual blow's end
    )
    stoves: dict[str, StovePlan] = {}
    changeover: Changeover | None = None
    furnace_stopped: bool = False
    verdict: Verdict | None = None
