"""Choose each burning stove's firing rate, so that it is just ready when it is needed."""

from functools import cache

from msgspec import Struct

from inference.heat.battery import RATES, Battery
from inference.heat.memory import HeatMemory
from inference.heat.outlook import Outlook, solve
from stoveops.process.advice import Phrase, say

# Until a blow has checked the estimate, the stove has more in hand and stays near its usual rate.
UNCHECKED_MARGIN, UNCHECKED_LEAST_RATE = 8.0, 0.9
# A large surplus is spent over a few cycles, since the model has not seen the stove without it.
SURPLUS_KEPT, SMALL_SURPLUS = 0.35, 12.0  # share, and °C
LAST_SHARE = 0.08  # of a burn, in which the rate can no longer change the blow by much
STRAINED = 3.0  # °C short of its aim
UNDER_ALLOWANCE = 0.98  # for the wander of the gas pressure

PACED = say("Firing is paced so that the stove is just ready for its blow.")
AMPLE = say("The stove will be ready early, even at the least firing.")
CAUTIOUS = say("Firing stays near the usual rate until a blow has checked the estimate.")
AT_MOST = say("The stove is fired as hard as it may be, and will not be fully ready.")
WASTE_GAS = say("Firing is held down by the waste-gas limit.")
RATIONED = say("Firing is held down by the gas allowance. The next stove to blow comes first.")
SHORTAGE = say("Gas is short: firing is cut so that the next stove to blow comes first.")


class Choice(Struct):
    rate: float
    reason: Phrase
    short: bool = False  # it will not reach its aim
    capped: bool = False  # the rate is a ceiling, and not only an aim


def choose(
    battery: Battery, memory: HeatMemory, name: str, outlook: Outlook, seconds: float
) -> Choice:
    """For a stove with `seconds` left on gas."""
    store, last = outlook.store, memory.paces.get(name)
    aim = outlook.duty.floor + battery.margin(memory)
    aim += SURPLUS_KEPT * max(store.end - aim - SMALL_SURPLUS, 0.0)
    least, most = battery.rates[name]
    low = max(least, RATES[0] if store.checked else UNCHECKED_LEAST_RATE)
    aim += 0.0 if store.checked else UNCHECKED_MARGIN
    closing = seconds < LAST_SHARE * outlook.usual_burn
    seconds = max(seconds, LAST_SHARE * outlook.usual_burn / 2)  # an overdue burn goes on
    after = cache(lambda rate: outlook.after(rate, seconds))
    rate = last.rate if last else store.rate
    if not closing:
        rate = solve(lambda rate: after(rate)[1] - aim, rate, (low, most))
    reason = PACED
    if after(rate)[0] > battery.most_waste_gas:
        rate = solve(lambda rate: after(rate)[0] - battery.most_waste_gas, rate, (least, rate))
        reason = WASTE_GAS
    elif rate >= most and after(rate)[1] < outlook.duty.floor:
        reason = AT_MOST
    elif rate <= low:
        reason = AMPLE if store.checked else CAUTIOUS
    return Choice(rate, reason, after(rate)[1] < aim - STRAINED and reason is not PACED)


def ration(battery: Battery, memory: HeatMemory, choices: dict[str, Choice]) -> None:
    """Share out the gas that there is. `choices` are in the order in which the stoves blow."""
    for name, choice in list(choices.items())[1:]:
        if memory.gas_left < 1:
            cut = max(choice.rate * memory.gas_left, battery.rates[name][0])
            choices[name] = Choice(min(cut, choice.rate), SHORTAGE, short=True)
    allowance = memory.demand.gas_allowance
    if allowance is None or not battery.metered:
        return
    gas = {name: gas_by_rate(battery, memory, name) for name in choices}
    spare = UNDER_ALLOWANCE * allowance - sum(gas[n] * battery.rates[n][0] for n in choices)
    for name, choice in choices.items():
        least = battery.rates[name][0]
        most = least + max(spare, 0.0) / gas[name]
        if choice.rate > most:
            choices[name] = Choice(most, RATIONED, short=True)
        spare -= gas[name] * (choices[name].rate - least)
    if spare < (1 - UNDER_ALLOWANCE) * allowance:
        for choice in choices.values():
            choice.capped = True


def gas_by_rate(battery: Battery, memory: HeatMemory, name: str) -> float:
    return memory.gas_by_rate.get(name, battery.model.stoves[name].gas_flow)
