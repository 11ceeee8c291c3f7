"""Judge whether, and from when, the battery can meet a demand blow after blow."""

from statistics import fmean

from msgspec.structs import replace

from inference.heat.battery import RATES, Battery
from inference.heat.memory import HeatMemory
from inference.heat.outlook import Outlook, solve
from inference.heat.rates import UNDER_ALLOWANCE, gas_by_rate
from stoveops.process.advice import say
from stoveops.process.pacing import Demand, Verdict
from stoveops.process.signals import Phase

CYCLES = 6  # after which a stove has settled
SEARCH_CYCLES, SEARCH_GAIN = 12, 0.3
TOLERANCE = 2.0  # °C

NO_SET_POINT = Verdict(False, say("The site has no blast set point."))
TOO_FEW = Verdict(False, say("With fewer than two stoves in service, the blast cannot be heated."))
NO_METERS = Verdict(False, say("A gas allowance cannot be kept without a gas meter on each stove."))
UNSEEN = Verdict(False, say("No stove has been seen on blast yet."))


def judge(battery: Battery, memory: HeatMemory, demand: Demand) -> Verdict:
    """`memory` is left as it was."""
    model, timetable, set_point = battery.model, memory.timetable, battery.set_point(demand)
    if set_point is None:
        return NO_SET_POINT
    if not timetable.queue:
        return UNSEEN
    stoves = [n for n in timetable.in_service(model, demand.out_of_service) if n in memory.stores]
    if len(stoves) < 2:
        return TOO_FEW
    allowance = demand.gas_allowance
    if allowance is not None and not battery.metered:
        return NO_METERS
    if set_point != battery.set_point(memory.demand):
        memory = replace(memory, mixed_to=0.0)  # the mixer will be set to it too
    futures = [_Future(battery, memory, name, demand, stoves) for name in stoves]
    rates = [future.steady_rate() for future in futures]
    gases = [gas_by_rate(battery, memory, name) for name in stoves]
    gas = (len(stoves) - 1) * fmean(rate * gas for rate, gas in zip(rates, gases, strict=True))
    gas_flow = round(gas, -2) if battery.metered else None
    rationed = allowance is not None and UNDER_ALLOWANCE * allowance < gas
    for future, rate in zip(futures, rates, strict=True):
        if allowance is not None:
            future.most = min(future.most, rate * UNDER_ALLOWANCE * allowance / gas)
    waits = [future.seconds_until_met() for future in futures]
    if not rationed and None not in waits:
        return _met(set_point, max(wait or 0.0 for wait in waits) / 60, gas_flow)
    best = min(min(future.best_set_point() for future in futures), set_point - 1) // 1
    if rationed:
        template = "{set_point:.0f} °C cannot be held on that gas. About {best:.0f} °C can."
    else:
        template = (
            "{set_point:.0f} °C is more than the stoves can hold. About {best:.0f} °C can be."
        )
        gas_flow = None
    return Verdict(False, say(template, set_point=set_point, best=best), None, best, gas_flow)


def _met(set_point: float, minutes: float, gas_flow: float | None) -> Verdict:
    if minutes:
        template = "{set_point:.0f} °C can be held through every blow in {minutes:.0f} min."
        reason = say(template, set_point=set_point, minutes=round(minutes))
    else:
        reason = say("{set_point:.0f} °C can be held from now.", set_point=set_point)
    return Verdict(True, reason, round(minutes), gas_flow=gas_flow)


class _Future:
    """One stove's coming cycles."""

    def __init__(
        self, battery: Battery, memory: HeatMemory, name: str, demand: Demand, stoves: list[str]
    ) -> None:
        model, timetable = battery.model, memory.timetable
        self.now = battery.outlook(memory, name, demand)
        self.later = replace(
            self.now, store=replace(self.now.store, flame=self.now.store.usual_flame)
        )
        self.burn, self.hottest = timetable.burn(model, name, stoves), battery.most_waste_gas
        self.cycle = sum(timetable.turn(model, each) for each in stoves)
        self.least, self.most = battery.rates[name]
        self.lit = list(model.stoves[name].layers)
        self.aim = self.now.duty.floor + battery.margin(memory)
        # Its next blow: when that ends, and how much firing and blowing are left until then.
        wait, turn = timetable.needed(model, stoves).get(name), self.now.duty.seconds
        if wait is None:
            left = max(turn - timetable.blown, 1.0)
            self.now.duty, self.first_burn, self.end = (
                replace(self.now.duty, seconds=left),
                0.0,
                left,
            )
        else:
            waiting = memory.gathered[name].phase is not Phase.ON_GAS and self.now.store.burnt
            left = 0.0 if waiting else min(max(wait - timetable.lead, 0.0), self.burn)
            self.first_burn, self.end = left, wait + turn

    def steady_rate(self) -> float:
        outlook, rate = (
            replace(self.later, store=replace(self.later.store, layers=self.lit[:])),
            1.0,
        )
        for _ in range(CYCLES // 2):
            rate = solve(
                lambda rate: outlook.after(rate, self.burn)[1] - self.aim,
                rate,
                (min(self.least, RATES[0]), self.most),
            )
            self._cycle(outlook, outlook.store.layers, rate, self.burn)
        return rate

    def seconds_until_met(self) -> float | None:
        """Until the end of its last blow that falls short, at full firing. None if all do."""
        layers, floor = list(self.now.store.layers), self.now.duty.floor - TOLERANCE
        ends = [self._cycle(self.now, layers, self.most, self.first_burn)]
        ends += [self._cycle(self.later, layers, self.most, self.burn) for _ in range(CYCLES)]
        if ends[-1] < floor:
            return None
        short = [self.end + at * self.cycle for at, end in enumerate(ends) if end < floor]
        return max(short, default=0.0)

    def best_set_point(self) -> float:
        """Behind a mixer a lower set point draws less heat, so the two are settled together."""
        outlook, layers, level = replace(self.later), list(self.lit), self.now.duty.floor
        for _ in range(SEARCH_CYCLES):
            end = self._cycle(outlook, layers, self.most, self.burn)
            if outlook.duty.mixed_to is None:
                level = end
            else:
                level += SEARCH_GAIN * (end - level)
                outlook.duty = replace(outlook.duty, mixed_to=level)
        return level

    def _cycle(self, outlook: Outlook, layers: list[float], rate: float, burn: float) -> float:
        outlook.burn(layers, rate, burn, self.hottest)
        return outlook.blow(layers)
