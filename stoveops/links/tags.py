"""Tags: the names that StoveOps knows, and where each protocol finds a value."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from stoveops.links.handshake import APP_HEARTBEAT, COMMAND_FIELDS, PLC_HEARTBEAT, REPLY_FIELDS
from stoveops.process.advice import say
from stoveops.process.signals import SIGNALS, Phase
from stoveops.process.units import conversion

SECOND = "_2"  # suffix of a duplicate sensor
FAULT = "_fault"  # suffix of a flag by which the PLC marks a sensor as failed
DUPLICATED = ("dome_temp", "waste_gas_temp")
# Instruments on a common header or main, which a tag without a stove's name gives to every stove.
BLAST_MAIN = ("blast_temp", "blast_flow", "outlet_temp")
SHARED = ("gas_pressure", "air_pressure", *BLAST_MAIN)
PHASE_FLAGS = (Phase.ON_GAS, Phase.ON_BLAST, Phase.BOTTLED)

# Each sensor's field, and the signal that it measures.
SENSORS = {name: name for name in SIGNALS} | {name + SECOND: name for name in DUPLICATED}
STOVE_FIELDS = (
    *SENSORS,
    *(sensor + FAULT for sensor in SENSORS),
    "phase",
    *(flag.value for flag in PHASE_FLAGS),
    *REPLY_FIELDS,
    *COMMAND_FIELDS,
)
BATTERY_FIELDS = (*SHARED, *(name + FAULT for name in SHARED), PLC_HEARTBEAT, APP_HEARTBEAT)

REGISTER_COUNT = 65_536
STRUCT_CODES = {
    "int16": "h",
    "uint16": "H",
    "int32": "i",
    "uint32": "I",
    "float32": "f",
    "float64": "d",
}
LARGEST = 1e12  # keeps `inf` and `nan`, which TOML allows, out of scales and offsets

Finite = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Text = Annotated[str, Meta(min_length=1, max_length=500)]
Age = Annotated[float, Meta(ge=0.1, le=600)]
Order = Literal["ABCD", "CDAB", "BADC", "DCBA"]
Table = Literal["holding", "input", "coil", "discrete"]


def field_of(name: str) -> str:
    return name.rpartition(".")[2]


def is_written(name: str) -> bool:
    return field_of(name) in (*COMMAND_FIELDS, APP_HEARTBEAT)


def signal_of(name: str) -> str | None:
    """The signal whose unit a tag has, or None for a code, flag or counter."""
    field = field_of(name)
    return {"gas_target": "gas_valve", "air_target": "air_valve"}.get(field) or SENSORS.get(field)


class Tag(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`raw * scale + offset` is the value in `unit`."""

    scale: Finite = 1.0
    offset: Finite = 0.0
    unit: str | None = None
    bit: Annotated[int, Meta(ge=0, le=31)] | None = None  # 0 is the least significant

    def __post_init__(self) -> None:
        if self.scale == 0:
            raise ValueError(say("scale must not be 0"))

    def line(self, name: str) -> tuple[float, float]:
        """The factor and offset from a raw value to our unit."""
        signal = signal_of(name)
        factor, offset = conversion(self.unit, signal) if self.unit and signal else (1, 0)
        return self.scale * factor, self.offset * factor + offset

    @property
    def source(self) -> str:
        """Where the value comes from, for the tag page."""
        return "simulator"


class ModbusTag(Tag, frozen=True, kw_only=True):
    address: Annotated[int, Meta(ge=0, lt=REGISTER_COUNT)]
    type: Literal["int16", "uint16", "int32", "uint32", "float32", "float64"] = "uint16"
    order: Order = "ABCD"
    table: Table = "holding"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.end > REGISTER_COUNT:
            raise ValueError(
                say(
                    "a {type} at {address} runs past the last register",
                    type=self.type,
                    address=self.address,
                )
            )
        if self.is_single_bit and (self.type != "uint16" or self.bit is not None):
            raise ValueError(
                say("a {table} is one bit, so it takes no `type` or `bit`", table=self.table)
            )
        if self.bit is not None and (self.is_float or self.bit >= 16 * self.size):
            raise ValueError(say("a {type} has no bit {bit}", type=self.type, bit=self.bit))

    @property
    def is_single_bit(self) -> bool:
        return self.table in ("coil", "discrete")

    @property
    def is_float(self) -> bool:
        return self.type.startswith("float")

    @property
    def size(self) -> int:
        return int(self.type[-2:]) // 16

    @property
    def end(self) -> int:
        return self.address + self.size

    @property
    def source(self) -> str:
        form = "" if self.is_single_bit else f" {self.type} {self.order}"
        return f"{self.table} {self.address}{form}"


class OpcUaTag(Tag, frozen=True, kw_only=True):
    node: Annotated[str, Meta(pattern=r"^(ns=\d{1,5};|nsu=[^;]+;)?(i=\d{1,10}|[sgb]=.+)$")]
    max_age_seconds: Age | None = None  # for a server that stamps every scan, not every change

    @property
    def source(self) -> str:
        return self.node


class MqttTag(Tag, frozen=True, kw_only=True):
    """`field`, `quality` and `time` are dotted paths into the topic's JSON payload."""

    topic: Text
    field: Text | None = None  # None when the payload is the bare value
    quality: Text | None = None
    time: Text | None = None  # None is the link's `time_field`
    max_age_seconds: Age | None = None  # None is the site's limit for a live reading

    def __post_init__(self) -> None:
        super().__post_init__()
        if set(self.topic) & set("+#\0"):
            raise ValueError(say("a topic must be spelled out, without + or #"))

    @property
    def source(self) -> str:
        return f"{self.topic} {self.field or ''}".strip()
