"""What the tick remembers of a battery, and how that is stored."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from stoveops.control.loop.arbitration import Charge
from stoveops.control.loop.cutback import Cutback
from stoveops.control.loop.drive import Drive
from stoveops.control.loop.gauge import Gauge
from stoveops.control.loop.proposal import Standing
from stoveops.control.loop.setup import Setup
from stoveops.process.advice import HOLD, Burner, Phrase, Valves

VERSION = 2  # raise it when a stored field changes its place or its meaning


class StoveState(Struct, array_like=True):
    seen: float = 0.0  # the time of its last reading with a known phase
    lit: float | None = None  # the time of light-off, or of first sight; None when off gas
    seen_light_off: bool = False
    burner: Burner | None = None  # the last one, while on gas
    interlock: Phrase | None = None  # why it could not be moved then
    reported: tuple[str, ...] = ()  # the guard's inputs that this stove is known to have
    mode: str = ""
    written: Valves = HOLD  # at its last reading
    approved: Valves = HOLD
    gauge: Gauge = field(default_factory=Gauge)
    charge: Charge = field(default_factory=Charge)
    cutback: Cutback = field(default_factory=Cutback)
    standing: Standing = field(default_factory=Standing)
    gas: Drive = field(default_factory=Drive)
    air: Drive = field(default_factory=Drive)
    paced: bool = False  # its air is where pacing put it


class State(Struct):
    """`State()` is a battery of which nothing is known yet."""

    time: float = 0.0  # of the newest sample, in seconds since 1970
    stoves: dict[str, StoveState] = {}
    memories: dict[str, tuple[int, Any]] = {}  # by owner: its stamp and its memory

    def memory(self, setup: Setup, owner: str) -> Any:
        """The owner's memory, begun afresh if it was made under another setup."""
        held = self.memories.get(owner)
        if held is None or held[0] != setup.stamps[owner]:
            held = self.memories[owner] = (setup.stamps[owner], setup.memory_types[owner]())
        return held[1]


class _Stored(Struct, array_like=True):
    version: int
    time: float
    stoves: Raw
    memories: dict[str, tuple[int, Raw]]


_encode = msgspec.msgpack.Encoder().encode
_decode_stored = msgspec.msgpack.Decoder(_Stored).decode
_decode_stoves = msgspec.msgpack.Decoder(dict[str, StoveState]).decode


def encode(state: State) -> bytes:
    return _encode((VERSION, state.time, state.stoves, state.memories))


def decode(setup: Setup, stored: bytes) -> State:
    """The stored state. Any part that does not fit this setup or version is begun afresh."""
    try:
        parts = _decode_stored(stored)
    except msgspec.DecodeError:
        return State()
    state = State(parts.time)
    if parts.version != VERSION:
        return state
    with suppress(msgspec.DecodeError):
        stoves = _decode_stoves(parts.stoves)
        state.stoves = {name: stoves[name] for name in setup.site.battery.stoves if name in stoves}
    for owner, (stamp, memory) in parts.memories.items():
        if setup.stamps.get(owner) == stamp:
            with suppress(msgspec.DecodeError):
                state.memories[owner] = (stamp, setup.decoders[owner].decode(memory))
    return state
