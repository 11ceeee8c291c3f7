"""Answer samples as `auto` would, storing nothing and moving nothing."""

from typing import Any

from casebase.service import blow_follower
from stoveops.control.equipment import equipment_of
from stoveops.control.loop.orders import Orders
from stoveops.control.loop.outcome import Outcome
from stoveops.control.loop.state import State
from stoveops.control.loop.step import advance
from stoveops.control.models import StoveControl
from stoveops.plant.models import Battery
from stoveops.process.advice import HOLD
from stoveops.process.signals import Sample


class DryRun:
    def __init__(self, battery: Battery, controller: str | None) -> None:
        equipment = equipment_of(battery)
        if controller:
            equipment.require(controller)
        self.setup = equipment.setup
        self.orders = _orders(battery, controller)
        self.state = State()
        self.follower = blow_follower(battery)
        self.outcomes: dict[str, Outcome] = {}

    def answer(self, sample: Sample) -> dict[str, Any]:
        """A late or repeated sample gets an answer too, with no move in it."""
        outcomes = advance(self.setup, self.state, sample, self.orders)
        forecasts = self.follower.feed(sample) if outcomes else {}
        self.outcomes |= outcomes
        stoves = {}
        for stove in (reading.stove for reading in sample.readings):
            known = self.outcomes.get(stove)
            write = outcomes[stove].write if outcomes else HOLD
            stoves[stove] = {
                "controller": known and known.controller,
                "gas_valve": write.gas,
                "air_valve": write.air,
                "suspect": list(known.suspect) if known else [],
                "forecast": forecasts.get(stove),
            }
        return {"time": sample.time, "stoves": stoves}


def _orders(battery: Battery, controller: str | None) -> dict[str, Orders]:
    if controller:
        return dict.fromkeys(battery.stoves_by_name, Orders(main=controller, failover=False))
    orders = dict.fromkeys(battery.stoves_by_name, Orders())
    for control in StoveControl.objects.filter(stove__battery=battery).select_related("stove"):
        orders[control.stove.name] = Orders(main=control.main, fallback=control.fallback or None)
    return orders
