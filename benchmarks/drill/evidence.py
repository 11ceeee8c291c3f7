"""What the PLC and the clients saw, and what the database held at the end.

Times are seconds on the wall's clock, except those named `_ms`.
"""

from pathlib import Path

import msgspec
from msgspec import Struct, field

Domes = tuple[float | None, ...]  # every stove's dome temperature, which tells samples apart
Target = tuple[float | None, float | None]


class Record(Struct, frozen=True):
    battery: str
    time_ms: int
    domes: Domes


class Offer(Struct, frozen=True):
    """A recommendation."""

    key: int
    target: Target


class Fault(Struct):
    kind: str
    began: float
    restarted: float = 0.0  # when the service was launched again
    returned: float = 0.0  # when it had started
    recovery: dict[str, float] = {}  # seconds from its return
    died: list[str] = []  # services that ended by themselves
    stalled_alarm: bool | None = None  # None unless the drill waited for it


class Read(Struct):
    time: float
    domes: Domes


class Write(Struct):
    """A command, as the PLC received it."""

    time: float
    stove: str
    sequence: int
    target: Target


class Post(Struct):
    time: float
    seconds: float
    status: int


class Message(Struct):
    time: float
    host: str
    battery: str
    sequence: int
    time_ms: int
    live: bool
    samples: list[Record]
    in_auto: bool
    advisers: set[str]


class Frame(Struct):
    time: float
    host: str
    time_ms: int
    live: bool


class StoredCommand(Struct):
    made: float
    stove: str
    sequence: int | None
    target: Target
    by_auto: bool


class StoredDecision(Struct):
    recommendation: int
    made: float
    time_ms: int  # of the last sample ticked by then
    audit_entries: int


class Evidence(Struct):
    period: float
    stale_seconds: float
    watchdog_seconds: float
    faults: list[Fault] = []
    gave_up: str = ""  # why the drill ended early
    collector_kills: list[float] = []
    # The PLC's.
    reads: list[Read] = []
    writes: list[Write] = []
    beats: list[float] = []
    # The clients'.
    sent: set[Record] = field(default_factory=set)
    acknowledged: set[Record] = field(default_factory=set)
    posts: list[Post] = []
    decided: list[int] = []  # the recommendation of each decision that was acknowledged
    auto_asked: list[float] = []
    offered: set[Offer] = field(default_factory=set)
    messages: list[Message] = []
    frames: list[Frame] = []
    # The database's.
    stored: set[Record] = field(default_factory=set)
    offers: set[Offer] = field(default_factory=set)
    commands: list[StoredCommand] = []
    decisions: list[StoredDecision] = []

    def save(self, path: Path) -> None:
        path.write_bytes(msgspec.json.encode(self))
