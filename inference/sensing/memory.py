"""What the sensor checks carry from one sample to the next."""

from msgspec import Struct, field

from inference.sensing.faults import Doubt
from inference.sensing.meters import Meter
from inference.sensing.valves import Steering, Valve
from inference.sensing.watch import Watch
from stoveops.process.signals import Phase


class StoveMemory(Struct, array_like=True):
    time: float
    phase: Phase | None
    phase_began: float  # or when it was first seen
    basis: float  # a fingerprint of the curves that the meters' corrections apply to
    watches: dict[str, Watch] = {}  # of every signal seen so far
    doubts: dict[str, Doubt] = {}
    gas: Meter = field(default_factory=Meter)
    air: Meter = field(default_factory=Meter)
    steering: Steering = field(default_factory=lambda: Steering(Valve(), Valve()))

    def distrusts(self, signal: str) -> bool:
        return signal in self.doubts and self.doubts[signal].distrusted


class SensorMemory(Struct):
    stoves: dict[str, StoveMemory] = {}
