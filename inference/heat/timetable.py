"""Follow the plant's own order of blows, and foresee when each stove is next needed."""

from msgspec import Struct

from inference.heat.model import HeatModel
from stoveops.process.signals import Phase

STOP_SECONDS = 300.0  # with no blast: longer than any handover
SLOWER_GAIN, FASTER_GAIN, LEAD_GAIN = 0.4, 0.25, 0.3  # of each turn
HEED_GAIN, LEAST_HEEDED = 0.5, 0.25
ORDINARY_PACE = (0.5, 2.0)  # a turn outside these was an upset, and teaches nothing


class Timetable(Struct, array_like=True):
    queue: list[str] = []  # the next to blow is first, and the one on blast last
    blown: float = 0.0  # seconds of the present turn
    timed: bool = False  # its start was seen
    pace: float = 1.0  # recent turns over the usual ones
    lead: float = 0.0  # seconds from the end of a burn to its blow
    idle: dict[str, float] = {}  # seconds neither on gas nor on blast, while the furnace ran
    still: float = 0.0  # seconds with no blast
    asked_early: float = 0.0  # seconds by which it was advised to end this turn sooner
    heeded: float = 1.0  # how often such advice has lately been taken

    @property
    def stopped(self) -> bool:
        return self.still >= STOP_SECONDS

    def advance(self, phases: dict[str, Phase], seconds: float) -> None:
        """`seconds` have passed with the stoves in these phases."""
        if Phase.ON_BLAST not in phases.values():
            self.still += seconds
            return
        self.still, self.blown = 0.0, self.blown + seconds
        for name in self.queue:
            working = phases.get(name) in (Phase.ON_GAS, Phase.ON_BLAST)
            self.idle[name] = 0.0 if working else self.idle.get(name, 0.0) + seconds

    def hand_to(self, model: HeatModel, name: str) -> None:
        usual = model.stoves[self.queue[-1]].turn
        if self.asked_early:
            taken = self.blown < usual * self.pace - self.asked_early / 2
            self.heeded += HEED_GAIN * (max(taken, LEAST_HEEDED) - self.heeded)
        # An advised early end is no new habit: were it learned, each would bring on the next.
        pace = self.blown / usual
        advised = self.asked_early and pace < self.pace
        if self.timed and not advised and ORDINARY_PACE[0] < pace < ORDINARY_PACE[1]:
            # Longer blows are believed sooner: they are the ones that lose the set point.
            self.pace += (SLOWER_GAIN if pace > self.pace else FASTER_GAIN) * (pace - self.pace)
        if self.timed and 0 < self.idle.get(name, 0.0) < usual:
            self.lead += LEAD_GAIN * (self.idle[name] - self.lead)
        self.queue.remove(name)
        self.queue.append(name)
        self.blown, self.timed, self.asked_early = 0.0, True, 0.0

    def turn(self, model: HeatModel, name: str) -> float:
        return model.stoves[name].turn * self.pace

    def in_service(self, model: HeatModel, out_of_service: tuple[str, ...]) -> list[str]:
        """In the order of `queue`. A stove that has stood idle for long is not counted on."""
        patience = self.lead + model.purge + self.turn(model, self.queue[-1]) / 2
        return [
            name
            for name in self.queue
            if name not in out_of_service and self.idle.get(name, 0.0) < patience
        ]

    def needed(self, model: HeatModel, stoves: list[str]) -> dict[str, float]:
        """Seconds until each of these stoves blows, but for the one whose turn it is."""
        wait, waits = max(self.turn(model, self.queue[-1]) - self.blown, 0.0), {}
        for name in stoves:
            if name != self.queue[-1]:
                waits[name] = wait
                wait += self.turn(model, name)
        return waits

    def burn(self, model: HeatModel, name: str, stoves: list[str]) -> float:
        """Seconds on gas in each cycle, when these stoves take turns."""
        others = sum(self.turn(model, other) for other in stoves if other != name)
        return max(others - model.purge - self.lead, 0.0)
