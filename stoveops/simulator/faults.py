"""What can be made to go wrong in a simulated battery."""

import math
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from stoveops.process.errors import InputError
from stoveops.process.signals import SIGNALS, Reading

OPEN_CIRCUIT_SPIKES = (3276.7, -3276.8)  # a 16-bit input's ends, in tenths of a degree
SPIKE_CHANCE = 0.05  # per sample


class FaultKind(StrEnum):
    FROZEN = "frozen"
    DRIFT = "drift"
    DEAD = "dead"
    SPIKES = "spikes"
    OPEN_THERMOCOUPLE = "open_thermocouple"
    NO_FLOW_METERS = "no_flow_meters"
    STICKING_VALVE = "sticking_valve"
    PRESSURE_DIP = "pressure_dip"
    LEAN_GAS = "lean_gas"
    FURNACE_STOP = "furnace_stop"


class Fault(Struct, frozen=True, forbid_unknown_fields=True):
    """`None` means every stove, the kind's usual signal and size, and until cleared."""

    kind: FaultKind
    stove: str | None = None
    signal: str | None = None
    size: float | None = None
    duration: float | None = None  # seconds
    ramp: float | None = None  # seconds in which a drift, a dip or lean gas reaches its size


class _Kind(Struct, frozen=True):
    signals: tuple[str, ...] = ()  # that it can strike, the usual one first
    size: float = 0.0
    sizes: tuple[float, float] = (-math.inf, math.inf)
    ramp: float = 0.0


_METERS = ("gas_flow", *(name for name in SIGNALS if name != "gas_flow"))
_THERMOCOUPLES = ("dome_temp", "waste_gas_temp", "blast_temp", "outlet_temp")
_KINDS = {
    FaultKind.FROZEN: _Kind(_METERS),
    FaultKind.DRIFT: _Kind(_METERS, -0.25, (-1, 10), ramp=900),  # share of the reading
    FaultKind.DEAD: _Kind(_METERS),
    FaultKind.SPIKES: _Kind(_METERS, 0.5, (-10, 10)),  # share of the reading
    FaultKind.OPEN_THERMOCOUPLE: _Kind(_THERMOCOUPLES),
    FaultKind.NO_FLOW_METERS: _Kind(),
    # % by which an order must differ before the valve slips; 100 never does
    FaultKind.STICKING_VALVE: _Kind(("gas_valve", "air_valve"), 100, (0, 100)),
    FaultKind.PRESSURE_DIP: _Kind((), 0.35, (0, 1), ramp=20),  # share of the pressure lost
    FaultKind.LEAN_GAS: _Kind((), 0.15, (-0.3, 0.6), ramp=300),  # share of the heating value lost
    FaultKind.FURNACE_STOP: _Kind(),
}


def complete(fault: Fault, stoves: tuple[str, ...]) -> Fault:
    """The fault, checked, with its kind's usual values filled in."""
    if fault.kind not in _KINDS:
        raise InputError(f"Unknown fault {fault.kind!r}. Choose from {', '.join(FaultKind)}.")
    kind = _KINDS[fault.kind]
    if fault.stove is not None and fault.stove not in stoves:
        raise InputError(f"Unknown stove {fault.stove!r}. This battery has {', '.join(stoves)}.")
    if fault.signal is not None and fault.signal not in kind.signals:
        choices = ", ".join(kind.signals) or "no single signal"
        raise InputError(f"A {fault.kind} fault strikes {choices}, not {fault.signal!r}.")
    low, high = kind.sizes
    if fault.size is not None and not low <= fault.size <= high:
        raise InputError(f"The size of a {fault.kind} fault is {low} to {high}, not {fault.size}.")
    if any(seconds is not None and not seconds >= 0 for seconds in (fault.duration, fault.ramp)):
        raise InputError("A fault's duration and ramp are seconds, zero or more.")
    return replace(
        fault,
        kind=FaultKind(fault.kind),
        signal=fault.signal or next(iter(kind.signals), None),
        size=kind.size if fault.size is None else fault.size,
        ramp=kind.ramp if fault.ramp is None else fault.ramp,
    )


class ActiveFault(Struct):
    fault: Fault
    age: float = 0.0  # seconds
    frozen: dict[str, float] = {}  # by stove

    @property
    def expired(self) -> bool:
        return self.fault.duration is not None and self.age > self.fault.duration

    @property
    def size(self) -> float:
        """As far as it has grown."""
        size, ramp = self.fault.size or 0.0, self.fault.ramp
        return size * min(1.0, self.age / ramp) if ramp else size

    def strikes(self, stove: str) -> bool:
        return self.fault.stove in (None, stove)

    def corrupt(self, reading: Reading, luck: float) -> None:
        """Spoil a reading in place. `luck` is uniform between 0 and 1."""
        kind, signal = self.fault.kind, self.fault.signal
        if kind is FaultKind.NO_FLOW_METERS:
            reading.gas_flow = reading.air_flow = None
        elif signal and (value := getattr(reading, signal)) is not None:
            spoilt = self._spoil(value, reading.stove, luck)
            setattr(reading, signal, round(spoilt, 2))

    def _spoil(self, value: float, stove: str, luck: float) -> float:
        match self.fault.kind:
            case FaultKind.FROZEN:
                return self.frozen.setdefault(stove, value)
            case FaultKind.DRIFT:
                return value * (1 + self.size)
            case FaultKind.DEAD:
                return 0.0
            case FaultKind.SPIKES if luck < SPIKE_CHANCE:
                return value * (1 + self.size)
            case FaultKind.OPEN_THERMOCOUPLE:
                return OPEN_CIRCUIT_SPIKES[luck < SPIKE_CHANCE / 2] if luck < SPIKE_CHANCE else 0.0
        return value
