"""The fitted model put to one site: what each stove can do, and what is asked of it."""

from msgspec.structs import replace

from inference.heat.following import Follower, Store, Stretch
from inference.heat.memory import HeatMemory
from inference.heat.model import HeatModel
from inference.heat.outlook import Duty, Outlook
from inference.heat.stack import Stack
from inference.profile import Profile
from stoveops.process.pacing import Demand
from stoveops.process.signals import Phase
from stoveops.process.site import Limits, Site

RATES = (0.6, 1.35)  # as far from the usual as the model is trusted
LEAST_RATE = 0.45  # when gas is short. Any less, and the soft meters cannot vouch for the ratio.
VALVE_ROOM = 3.0  # % of travel kept at either end of a range, for the ratio's own moves
WASTE_GAS_ROOM = 14.0  # °C under its limit, so that the guard's cutback is not called on
PLACES = 40  # in a burn or a blow, at which a stove that is joined midway may be


class Battery:
    def __init__(self, site: Site, profile: Profile, model: HeatModel) -> None:
        self.site, self.profiles = site, profile.stoves
        self.model = model = _covering(site, profile, model)
        self.followers = {
            name: Follower(Stack(own.build), model.mixer) for name, own in model.stoves.items()
        }
        self.rates = {name: self._reach(name, site.limits) for name in model.stoves}
        self.most_waste_gas = site.limits.waste_gas_max - WASTE_GAS_ROOM
        self.metered = all(own.gas.metered for own in profile.stoves.values())
        self.usual_end = min(own.end for own in model.stoves.values())

    def _reach(self, name: str, limits: Limits) -> tuple[float, float]:
        """The least and most firing that the valves' ranges allow."""
        own, profile = self.model.stoves[name], self.profiles[name]
        lines = (
            (profile.gas, limits.gas_valve, own.gas_flow),
            (profile.air, limits.air_valve, own.air_flow),
        )
        least = max(curve.flow(span[0] + VALVE_ROOM) / usual for curve, span, usual in lines)
        most = min(curve.flow(span[1] - VALVE_ROOM) / usual for curve, span, usual in lines)
        return min(max(least, LEAST_RATE), 1.0), max(min(most, RATES[1]), 1.0)

    def set_point(self, demand: Demand) -> float | None:
        stated = self.site.battery.blast_set_point
        return stated and (demand.set_point or stated)

    def floor(self, memory: HeatMemory, demand: Demand) -> float:
        """With no set point, reserves count down to what a mixer holds, or a usual blow's end."""
        return self.set_point(demand) or (self.model.mixer and memory.mixed_to) or self.usual_end

    def margin(self, memory: HeatMemory) -> float:
        return self.model.margin + memory.extra_margin

    def outlook(self, memory: HeatMemory, name: str, demand: Demand) -> Outlook:
        floor = self.floor(memory, demand)
        # The mixer is the PLC's, and may not have been told of a lower set point.
        mixed_to = max(floor, memory.mixed_to) if self.model.mixer else None
        flow = max(memory.flow, (memory.flow + memory.day_flow) / 2)  # slack wind may not last
        return Outlook(
            self.followers[name].stack,
            memory.stores[name],
            Duty(floor, mixed_to, flow, memory.timetable.turn(self.model, name)),
            self.site.limits.dome_target,
            60 * self.site.battery.on_gas_minutes,
        )

    def place(self, name: str, seen: Stretch, set_point: float | None) -> Store:
        """The point of a usual cycle that is most like these readings."""
        own, follower = self.model.stoves[name], self.followers[name]
        store, stack = Store.usual(own), follower.stack
        burning, blowing = seen.phase is Phase.ON_GAS, seen.phase is Phase.ON_BLAST
        step = 60 * self.site.battery.on_gas_minutes / PLACES
        waste_gases, lit = [], list(store.layers)
        for _ in range(PLACES):
            waste_gases.append(stack.fire(store.layers, own.flame, 1.0, step))
            store.burnt = store.lit = store.burnt + step
            if burning and (seen.waste_gas or 0.0) <= waste_gases[-1]:
                return store
        if blowing:
            outlet = seen.outlet or (None if self.model.mixer else seen.blast)
            outlet = outlet or (seen.dome and seen.dome - own.dome_gap) or own.end
            mixed_to = (seen.blast or set_point) if self.model.mixer else None
            while store.blown < own.turn:
                store.blown += own.turn / PLACES
                if stack.blow(store.layers, 1.0, mixed_to, own.turn / PLACES) + own.bias <= outlet:
                    break
        elif not burning and (seen.waste_gas or 0.0) < (waste_gases[0] + waste_gases[-1]) / 2:
            store.layers, store.burnt = lit, 0.0
        return store


def _covering(site: Site, profile: Profile, model: HeatModel) -> HeatModel:
    """A stove with no fit of its own is taken to be like the weakest of the others."""
    weakest, stoves = min(model.stoves.values(), key=lambda own: own.end), {}
    for name in site.battery.stoves:
        gas, air = profile.stoves[name].usual_flows
        stoves[name] = model.stoves.get(name) or replace(
            weakest, gas_flow=gas, air_flow=air, blows=0
        )
    order = dict.fromkeys(name for name in (*model.order, *stoves) if name in stoves)
    return replace(model, stoves=stoves, order=tuple(order))
