"""The `rl` controller: a Q-network steps the gas valve, inside an envelope."""

from typing import ClassVar
from zlib import crc32

from msgspec import Struct

from inference.policy.card import WINDOW, Action, Variant
from inference.policy.envelope import overrule, soft_ratio, unfamiliar
from inference.policy.inputs import PAPER_SIGNALS, TwinRecord
from inference.policy.runtime import Policy
from stoveops.process.advice import HOLD, Advice, Burner, Valves, say
from stoveops.process.site import Site

EARLY_SHARE = 0.8  # of the period: a sample this early is the next record, since clocks jitter

REASONS = {
    Action.DECREASE: say("The Q-network values less gas highest."),
    Action.HOLD: say("The Q-network values holding the valve highest."),
    Action.INCREASE: say("The Q-network values more gas highest."),
}
FILLING = say("Holding while the Q-network's window fills.")
LIGHTING = say("Holding until the burn has settled.")
NO_ESTIMATE = say("The Q-network needs the soft meters and the seeker's best ratio.")


class Window(Struct, array_like=True):
    """One burn's latest records."""

    records: list[tuple[float, ...]] = []
    time: float = 0.0  # of the last record
    gas_valve: float = 0.0  # at that time


class RLMemory(Struct):
    windows: dict[str, Window] = {}


class RLController:
    name: ClassVar[str] = "rl"
    needs_flow_meters: ClassVar[bool] = False
    memory_type = RLMemory
    envelope = staticmethod(overrule)

    def __init__(self, site: Site, policy: Policy) -> None:
        self.site, self.policy, self.card = site, policy, policy.card
        self.version = str(crc32(policy.onnx))  # another model does not inherit these windows
        self._fits = policy.card.fits(site)

    def advise(self, memory: RLMemory, now: float, burners: dict[str, Burner]) -> dict[str, Advice]:
        if not self._fits:
            template = "The model was trained for another plant, stoves or sample rate ({plant})."
            reason = say(template, plant=self.card.battery)
            return {stove: Advice(HOLD, reason, able=False) for stove in burners}
        unbroken = {
            stove: window
            for stove, window in memory.windows.items()
            if now - window.time <= self.site.gap_seconds
        }
        memory.windows = {stove: unbroken.get(stove) or Window() for stove in burners}
        return {
            stove: self._advise(memory.windows[stove], now, burner)
            for stove, burner in burners.items()
        }

    def _advise(self, window: Window, now: float, burner: Burner) -> Advice:
        if objection := unfamiliar(self.card, burner):
            return Advice(HOLD, objection, able=False)
        position, dome = burner.reading.gas_valve, burner.reading.dome_temp
        assert position is not None and dome is not None, "every card has ranges for these"
        over_target = dome - self.site.limits.dome_target
        moved = position - window.gas_valve if window.records else 0.0
        if (record := self._record(burner, moved, over_target)) is None:
            lighting = not burner.seconds
            return Advice(HOLD, LIGHTING if lighting else NO_ESTIMATE, able=lighting)
        if now - window.time >= EARLY_SHARE * self.card.period_seconds:
            window.records = [*window.records[1 - WINDOW :], record]
            window.time, window.gas_valve = now, position
        verdict = self.policy.judge(window.records)
        action, reason = verdict.action, REASONS[verdict.action]
        if self.card.variant is Variant.PAPER and len(window.records) < WINDOW:
            action, reason = Action.HOLD, FILLING  # it has seen padding only at light-off
        if instead := self.envelope(action, burner, self.card.valve_step, over_target):
            action, reason = instead
        step = action.direction * self.card.valve_step
        target = Valves(gas=window.gas_valve + step) if step else HOLD
        attention = verdict.attention and [round(share, 3) for share in verdict.attention]
        detail = {"q": [round(value, 4) for value in verdict.q], "attention": attention}
        return Advice(target, reason, detail=detail)

    def _record(self, burner: Burner, moved: float, over_target: float) -> tuple[float, ...] | None:
        if self.card.variant is Variant.PAPER:
            return tuple(getattr(burner.reading, signal) for signal in PAPER_SIGNALS)
        if burner.peak is None or (ratio := soft_ratio(burner)) is None:
            return None
        return TwinRecord.of(
            ratio=ratio,
            best=burner.peak.ratio,
            aim=burner.peak.aim,
            moved=moved,
            valve_step=self.card.valve_step,
            gas_gain=burner.gas_gain,
            over_target=over_target,
        )
