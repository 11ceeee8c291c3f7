"""The `rl` controller: a Q-network steps the gas valve, inside an envelope."""

from typing import ClassVar

from msgspec import Struct

from inference.policy.card import WINDOW, Action
from inference.policy.inputs import PAPER_SIGNALS, paper_record
from inference.policy.runtime import Policy
from stoveops.process.advice import HOLD, Advice, Burner, Phrase, Valves, say
from stoveops.process.signals import SIGNALS
from stoveops.process.site import Site

# A sample this early in the period still counts as the next record, since clocks jitter.
EARLY_SHARE = 0.8

REASONS = {
    Action.DECREASE: say("The Q-network values less gas highest."),
    Action.HOLD: say("The Q-network values holding the valve highest."),
    Action.INCREASE: say("The Q-network values more gas highest."),
}


class Window(Struct):
    """One burn's latest records."""

    records: list[list[float]] = []
    time: float = 0.0  # of the last record
    gas_valve: float = 0.0  # at that time


class RLMemory(Struct):
    windows: dict[str, Window] = {}


class RLController:
    name: ClassVar[str] = "rl"
    needs_flow_meters: ClassVar[bool] = False
    memory_type = RLMemory

    def __init__(self, site: Site, policy: Policy) -> None:
        self.site = site
        self.policy = policy
        self._fits = policy.card.fits(site)

    def advise(self, memory: RLMemory, now: float, burners: dict[str, Burner]) -> dict[str, Advice]:
        memory.windows = {
            stove: window
            if (window := memory.windows.get(stove)) and now - window.time <= self.site.gap_seconds
            else Window()
            for stove in burners
        }
        return {
            stove: self._advise(memory.windows[stove], now, burner)
            for stove, burner in burners.items()
        }

    def _advise(self, window: Window, now: float, burner: Burner) -> Advice:
        if objection := self._objection(burner):
            return Advice(HOLD, objection, able=False)
        card = self.policy.card
        if now - window.time >= EARLY_SHARE * card.period_seconds:
            window.records = [*window.records[1 - WINDOW :], paper_record(burner)]
            window.time, window.gas_valve = now, burner.reading.gas_valve or 0.0
        verdict = self.policy.judge(window.records)
        detail = {"q": verdict.q, "attention": verdict.attention}
        if len(window.records) < WINDOW:
            return Advice(HOLD, say("Holding while the Q-network's window fills."), detail=detail)
        action = verdict.action
        step = action.direction * card.valve_step
        target = Valves(gas=window.gas_valve + step) if step else HOLD
        return Advice(target, REASONS[action], detail=detail)

    def _objection(self, burner: Burner) -> Phrase | None:
        """Why the network must not be asked, if there is a reason."""
        card = self.policy.card
        if not self._fits:
            return say("The model was trained for another plant ({plant}).", plant=card.battery)
        for name in PAPER_SIGNALS:
            value, (low, high) = getattr(burner.reading, name), card.ranges[name]
            if value is None:
                return say("The Q-network needs a good {signal} reading.", signal=name)
            if not low <= value <= high:
                return say(
                    "{signal} is {value:.1f} {unit}, outside what the Q-network was trained on.",
                    signal=SIGNALS[name].label,
                    value=value,
                    unit=SIGNALS[name].unit,
                )
        return None
