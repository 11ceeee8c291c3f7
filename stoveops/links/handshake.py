"""What StoveOps and a PLC agree on, whatever the protocol. docs/plc.md states it for the PLC."""

from enum import IntEnum

from stoveops.process.advice import Valves

# Tags of the battery.
PLC_HEARTBEAT = "plc_heartbeat"
APP_HEARTBEAT = "app_heartbeat"

# Tags of each stove. `sequence` comes last, because its change is what starts a command.
REPLY_FIELDS = ("remote", "ack", "result")
COMMAND_FIELDS = ("gas_target", "air_target", "expires", "sequence")

# Counters run from 0 to 9999, which fits every PLC's integer and no overflow marker.
COUNTER_SIZE = 10_000
# A target that leaves its valve alone. A command that leaves both hands the stove back to local.
LEAVE = -1.0
# Beats of the PLC's heartbeat that an expiry may lie ahead. Any further, and it has wrapped around.
MAX_BEATS_AHEAD = 30


class Result(IntEnum):
    """The PLC's answer to the command whose sequence number is in `ack`."""

    NONE = 0
    ACCEPTED = 1
    NOT_REMOTE = 2
    NOT_ON_GAS = 3
    EXPIRED = 4
    OUT_OF_LIMITS = 5


def ahead(counter: int, other: int) -> int:
    """How far `counter` is past `other`, negative if it is behind, across the wrap to zero."""
    half = COUNTER_SIZE // 2
    return (counter - other + half) % COUNTER_SIZE - half


def next_sequence(last_sent: int, ack: int) -> int:
    """A number new to both sides. Never 0, which is a PLC's value after a restart."""
    newest = ack if ack and (not last_sent or ahead(ack, last_sent) > 0) else last_sent
    return newest % (COUNTER_SIZE - 1) + 1


def command_values(stove: str, target: Valves, expires: int, sequence: int) -> dict[str, float]:
    positions = [LEAVE if position is None else position for position in (target.gas, target.air)]
    values = (*positions, expires % COUNTER_SIZE, sequence)
    return {f"{stove}.{field}": value for field, value in zip(COMMAND_FIELDS, values, strict=True)}
