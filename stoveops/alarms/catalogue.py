"""Every alarm: how urgent it is, when it comes and goes, why, and what to do about it."""

from collections.abc import Iterator, Sequence
from enum import IntEnum, StrEnum

from msgspec import Struct

from stoveops.process.advice import Phrase, say
from stoveops.process.signals import SIGNALS


class Priority(IntEnum):
    LOW = 1
    MEDIUM = 2
    HIGH = 3


class Kind(StrEnum):
    DOME = "dome"
    WASTE_GAS = "waste_gas"
    GAS_PRESSURE = "gas_pressure"
    AIR_PRESSURE = "air_pressure"
    RICH = "rich"
    SENSOR = "sensor"
    INSTRUMENTS = "instruments"
    FAILOVER = "failover"
    UNCONFIRMED = "unconfirmed"
    OVERDUE = "overdue"
    SHORTFALL = "shortfall"
    LINK = "link"
    STALLED = "stalled"


class Point(Struct, frozen=True, array_like=True):
    """One alarm of a battery. With no stove, it is about the whole battery."""

    kind: Kind
    stove: str = ""
    signal: str = ""


class Timing(Struct, frozen=True):
    """The part of a definition that a plant's engineers may change."""

    delay: float
    clear_delay: float
    deadband: float


class Definition(Struct, frozen=True, kw_only=True):
    title: Phrase
    priority: Priority
    delay: float  # seconds for which the condition must hold
    clear_delay: float  # and for which it must be gone
    deadband: float = 0.0  # by which the value must come back, in `unit`
    unit: str = ""
    per_stove: bool = True
    momentary: bool = False  # it tells of an event, so acknowledging it also clears it
    cause: Phrase
    action: Phrase

    @property
    def timing(self) -> Timing:
        return Timing(self.delay, self.clear_delay, self.deadband)


CATALOGUE = {
    Kind.DOME: Definition(
        title=say("Dome temperature high"),
        priority=Priority.HIGH,
        delay=6,
        clear_delay=30,
        deadband=10,
        unit="°C",
        cause=say("The dome has reached its limit: the gas is stronger, or excess air is short."),
        action=say("Cut the gas or add air. In auto, check that the cutback is moving the valves."),
    ),
    Kind.WASTE_GAS: Definition(
        title=say("Waste gas temperature high"),
        priority=Priority.HIGH,
        delay=6,
        clear_delay=30,
        deadband=5,
        unit="°C",
        cause=say("The checkerwork is full of heat before the end of the burn."),
        action=say("Cut gas, then air, or take the stove off gas to protect the checker supports."),
    ),
    Kind.GAS_PRESSURE: Definition(
        title=say("Gas pressure low"),
        priority=Priority.HIGH,
        delay=2,  # a falling header reaches the PLC's trip within seconds
        clear_delay=120,
        deadband=0.3,
        unit="kPa",
        per_stove=False,
        cause=say(
            "The gas header has dipped. No valve is moved, and the PLC may trip the burners."
        ),
        action=say("Call the gas dispatcher, and be ready to relight."),
    ),
    Kind.AIR_PRESSURE: Definition(
        title=say("Air pressure low"),
        priority=Priority.HIGH,
        delay=6,
        clear_delay=120,
        deadband=0.3,
        unit="kPa",
        per_stove=False,
        cause=say("A stove is on gas with almost no combustion air pressure."),
        action=say("Check the fan. If it has stopped and the PLC has not tripped, shut the gas."),
    ),
    Kind.RICH: Definition(
        title=say("Firing rich"),
        priority=Priority.MEDIUM,
        delay=60,
        clear_delay=60,
        deadband=2,
        unit="%",
        cause=say("There is too much gas for the air, so unburnt CO goes up the stack."),
        action=say("Cut the gas. Do not add gas because the dome is falling."),
    ),
    Kind.SENSOR: Definition(
        title=say("Sensor fault"),
        priority=Priority.MEDIUM,
        delay=10,  # by then any failover has happened, and this alarm tells of both
        clear_delay=60,
        cause=say("The sensor checks distrust this signal, and control does without it."),
        action=say("Have the instrument checked. Watch the stove if its valves are held."),
    ),
    Kind.INSTRUMENTS: Definition(
        title=say("Instruments lost"),
        priority=Priority.MEDIUM,
        delay=10,
        clear_delay=60,
        cause=say("Several of the stove's signals have failed together."),
        action=say("Run the stove from the PLC, and have its I/O rack and tags checked."),
    ),
    Kind.FAILOVER: Definition(
        title=say("Controller failover"),
        priority=Priority.LOW,
        delay=60,
        clear_delay=60,
        cause=say("The main controller cannot work, although no instrument has failed."),
        action=say(
            "If the valves are held, fire by hand. Ask an engineer to check the controller."
        ),
    ),
    Kind.UNCONFIRMED: Definition(
        title=say("Move not confirmed"),
        priority=Priority.MEDIUM,
        delay=0,
        clear_delay=0,
        momentary=True,
        cause=say("The PLC refused a command or did not answer, or the valve did not follow."),
        action=say("Check where the valve stands. It is not sent again, and auto has ended."),
    ),
    Kind.OVERDUE: Definition(
        title=say("Changeover overdue"),
        priority=Priority.LOW,
        delay=0,
        clear_delay=120,
        per_stove=False,
        cause=say("A stove has stayed in one phase well past its planned time."),
        action=say("Change over, or find what holds the sequence in the PLC."),
    ),
    Kind.SHORTFALL: Definition(
        title=say("Blast shortfall forecast"),
        priority=Priority.LOW,
        delay=180,
        clear_delay=600,
        deadband=3,
        unit="min",
        cause=say("The stove is not expected to hold the set point to the end of its blow."),
        action=say(
            "Fire it harder if it still burns. Plan an early changeover, or warn the furnace."
        ),
    ),
    Kind.LINK: Definition(
        title=say("Link lost"),
        priority=Priority.HIGH,
        delay=5,
        clear_delay=10,
        per_stove=False,
        cause=say("The link or the sender has failed, so no other alarm can be relied on."),
        action=say("Run the stoves from the PLC. Check the network, the collector or the sender."),
    ),
    Kind.STALLED: Definition(
        title=say("Control worker stalled"),
        priority=Priority.HIGH,
        delay=5,
        clear_delay=10,
        per_stove=False,
        cause=say(
            "Readings arrive but no worker handles them, so no other alarm can be relied on."
        ),
        action=say("Run the stoves from the PLC. Restart the control worker, and check Redis."),
    ),
}
USUAL_TIMINGS = {kind: definition.timing for kind, definition in CATALOGUE.items()}


def points_of(stoves: Sequence[str]) -> Iterator[Point]:
    for kind, definition in CATALOGUE.items():
        for stove in stoves if definition.per_stove else [""]:
            for signal in SIGNALS if kind is Kind.SENSOR else [""]:
                yield Point(kind, stove, signal)
