"""Make the battery's plan: reserves, firing rates and the next changeover."""

from msgspec.structs import replace

from inference.heat import changeover
from inference.heat.battery import Battery
from inference.heat.memory import HeatMemory
from inference.heat.outlook import Outlook, solve
from inference.heat.rates import Choice, choose, gas_by_rate, ration
from stoveops.process.advice import Pace, Phrase, say
from stoveops.process.pacing import Changeover, Plan, StovePlan
from stoveops.process.signals import Phase

READY_WITHIN = 1.0  # °C

NO_SET_POINT = say("The site has no blast set point, so firing is not paced.")
SWITCHED_OFF = say("Pacing is switched off.")
UNTIMED = say("Firing stays at the usual rate until a changeover has shown the timetable.")
OUT_OF_SERVICE = say("The stove is out of service.")
STOPPED = say("The furnace has stopped.")
BLOWING = say("The stove is on blast.")
WAITING = say("The stove is waiting.")


class Planning:
    """One plan in the making."""

    def __init__(self, battery: Battery, memory: HeatMemory, steered: list[str]) -> None:
        """Only the `steered` stoves are sure to be fired at their planned rate."""
        self.steered = steered
        self.battery, self.memory, self.timetable = battery, memory, memory.timetable
        model, timetable = battery.model, memory.timetable
        self.phases = {name: own.phase for name, own in memory.gathered.items()}
        self.outlooks = {n: battery.outlook(memory, n, memory.demand) for n in memory.stores}
        self.holds = {name: outlook.holds() for name, outlook in self.outlooks.items()}
        self.needed: dict[str, float] = {}
        if timetable.queue:
            in_service = timetable.in_service(model, memory.demand.out_of_service)
            self.needed = timetable.needed(model, [n for n in in_service if n in memory.stores])
        self.set_point = battery.set_point(memory.demand)

    def plan(self, now: float) -> Plan:
        """Also sets the memory's `paces`."""
        memory, choices = self.memory, self._choices()
        pacing = bool(self.set_point and memory.demand.pacing)
        memory.paces = {n: self._pace(n, choice) for n, choice in choices.items() if pacing}
        memory.strained = [
            name
            for name in self.outlooks
            if (name not in choices and name in memory.strained)
            or (name in choices and (choices[name].short or name not in self.steered))
        ]
        stoves = {name: self._stove(name, choices.get(name)) for name in self.outlooks}
        return Plan(
            time=now,
            set_point=self.set_point,
            floor=round(self.battery.floor(memory, memory.demand), 1),
            stoves=stoves,
            changeover=self._changeover(now, stoves),
            furnace_stopped=self.timetable.stopped,
            verdict=memory.verdict,
        )

    def _choices(self) -> dict[str, Choice]:
        order = dict.fromkeys([*self.needed, *self.outlooks])
        choices = {name: self._choice(name) for name in order if self.phases[name] is Phase.ON_GAS}
        if self.set_point and self.memory.demand.pacing:
            ration(self.battery, self.memory, choices)
        return choices

    def _choice(self, name: str) -> Choice:
        memory, outlook = self.memory, self.outlooks[name]
        if not (self.set_point and memory.demand.pacing):
            return Choice(outlook.store.rate, SWITCHED_OFF if self.set_point else NO_SET_POINT)
        if name in memory.demand.out_of_service:
            return Choice(min(outlook.store.rate, 1.0), OUT_OF_SERVICE)
        if name not in self.needed or not self.timetable.timed:
            return Choice(1.0, UNTIMED)
        wait, outgoing = self.needed[name], self.timetable.queue[-1]
        if name == next(iter(self.needed)) and self.phases.get(outgoing) is Phase.ON_BLAST:
            turn = self.outlooks[outgoing].duty.seconds
            sooner = wait - changeover.earliest(wait, self.holds[outgoing], turn)
            self.timetable.asked_early = max(self.timetable.asked_early, sooner)
            wait -= self.timetable.heeded * sooner  # heat for advice that nobody takes is wasted
        return choose(self.battery, memory, name, outlook, wait - self.timetable.lead)

    def _pace(self, name: str, choice: Choice) -> Pace:
        own = self.battery.model.stoves[name]
        return Pace(choice.rate, own.rate(1.0, 0.0), own.rate(0.0, 1.0), choice.capped)

    def _stove(self, name: str, choice: Choice | None) -> StovePlan:
        outlook, holds, wait = self.outlooks[name], self.holds[name], self.needed.get(name)
        blowing = self.phases[name] is Phase.ON_BLAST
        plan = StovePlan(
            reason=choice.reason if choice else self._why_unfired(name),
            reserve=round(holds / outlook.duty.seconds, 3),
            holds_minutes=_minutes(holds),
            ready_minutes=0.0 if holds >= outlook.duty.seconds and not blowing else None,
            needed_minutes=None if wait is None or blowing else _minutes(wait),
        )
        if choice is None:
            return plan
        if plan.ready_minutes is None:
            rate = choice.rate if name in self.steered else outlook.store.rate
            plan = replace(plan, ready_minutes=self._ready(outlook, rate, wait))
        gas = choice.rate * gas_by_rate(self.battery, self.memory, name)
        gas_flow = round(gas, -1) if self.battery.profiles[name].gas.metered else None
        return replace(plan, firing_rate=round(choice.rate, 3), gas_flow=gas_flow)

    def _ready(self, outlook: Outlook, rate: float, wait: float | None) -> float | None:
        def spare(seconds: float) -> float:
            return outlook.after(rate, seconds)[1] - outlook.duty.floor

        guess = (wait or 0.0) - self.timetable.lead
        longest = max(guess, 0.0) + outlook.usual_burn / 2
        seconds = solve(spare, guess, (0.0, longest), READY_WITHIN)
        return None if seconds >= longest else _minutes(seconds)

    def _why_unfired(self, name: str) -> Phrase:
        if self.phases[name] is Phase.ON_BLAST:
            return BLOWING
        if name in self.memory.demand.out_of_service:
            return OUT_OF_SERVICE
        return STOPPED if self.timetable.stopped else WAITING

    def _changeover(self, now: float, stoves: dict[str, StovePlan]) -> Changeover | None:
        if not (self.needed and self.timetable.timed and self.set_point):
            return None
        outgoing, (incoming, left) = self.timetable.queue[-1], next(iter(self.needed.items()))
        if self.phases.get(outgoing) is not Phase.ON_BLAST:
            return None
        minutes, ready = stoves[incoming].ready_minutes, None
        if self.phases[incoming] is Phase.ON_GAS and minutes is not None:
            ready = 60 * minutes + self.timetable.lead
        elif self.phases[incoming] is not Phase.ON_GAS and not self.outlooks[incoming].store.blown:
            ready = max(self.timetable.lead - self.timetable.idle.get(incoming, 0.0), 0.0)
        turn = self.outlooks[outgoing].duty.seconds
        wait, why = changeover.advise((outgoing, incoming), left, self.holds[outgoing], ready, turn)
        return Changeover(outgoing, incoming, round(now + wait), round(now + left), why)


def _minutes(seconds: float) -> float:
    return round(seconds / 60, 1)
