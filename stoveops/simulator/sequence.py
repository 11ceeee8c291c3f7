"""The PLC's timetable: which stove blows, burns or changes over, and when."""

from stoveops.process.signals import Phase
from stoveops.process.site import BatterySpec
from stoveops.simulator.chance import Normal

OVERLAP_SECONDS = 90.0  # the incoming stove blows this long before the outgoing one stops


class Sequence:
    """Stoves blow in turn. The clock runs a little fast or slow in each blow, as operators do."""

    def __init__(self, spec: BatterySpec, seconds: float, spread: float, normal: Normal) -> None:
        self.blow = 60 * spec.on_blast_minutes
        self.cycle = self.blow * len(spec.stoves)
        idle = self.cycle - self.blow - 60 * spec.on_gas_minutes
        self.light_off = self.blow + idle / 2
        self.shut_off = self.cycle - idle / 2
        self._clock = seconds % self.cycle
        self._spread, self._normal, self._pace = spread, normal, 1.0

    def advance(self, seconds: float) -> None:
        blows = self._clock // self.blow
        self._clock += seconds * self._pace
        if self._clock // self.blow != blows:
            self._pace = 1 + self._spread * self._normal()

    def end_blow_in(self, seconds: float) -> None:
        self._pace = (self.blow - self._clock % self.blow) / seconds

    def position(self, stove: int) -> float:
        """Seconds since this stove last went on blast."""
        return (self._clock - stove * self.blow) % self.cycle

    def phase_at(self, position: float) -> Phase:
        if self.light_off <= position < self.shut_off:
            return Phase.ON_GAS
        return Phase.ON_BLAST if position < self.blow + OVERLAP_SECONDS else Phase.CHANGEOVER
