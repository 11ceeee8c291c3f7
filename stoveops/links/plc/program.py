"""The PLC's side of the handshake, as docs/plc.md asks a PLC programmer to write it."""

from collections import deque
from collections.abc import Callable
from time import monotonic

from msgspec import Struct

from stoveops.links.handshake import (
    APP_HEARTBEAT,
    COMMAND_FIELDS,
    COUNTER_SIZE,
    LEAVE,
    MAX_BEATS_AHEAD,
    PLC_HEARTBEAT,
    Result,
    ahead,
)
from stoveops.links.settings import LinkSettings
from stoveops.links.tags import BLAST_MAIN
from stoveops.process.advice import Valves
from stoveops.process.signals import SIGNALS, Phase, Reading
from stoveops.process.site import Limits
from stoveops.simulator.battery import SimulatedBattery

JOURNAL_LENGTH = 10_000
# Times the site's step: StoveOps plans from a position that is noisy and one sample old.
STEP_ALLOWANCE = 2.0

Image = dict[str, float | Phase | None]  # every tag by name, in our units


class Received(Struct, frozen=True):
    """A command as it reached the PLC. `result` is None for a repeated or older one."""

    stove: str
    sequence: int
    target: Valves
    result: Result | None


class Plc:
    def __init__(
        self,
        battery: SimulatedBattery,
        limits: Limits,
        timing: LinkSettings,
        clock: Callable[[], float] = monotonic,
    ) -> None:
        self.battery = battery
        self.limits = limits
        self.timing = timing
        self.stoves = battery.site.battery.stoves
        self.sample = battery.step_raw()
        self.journal: deque[Received] = deque(maxlen=JOURNAL_LENGTH)
        self.report: Callable[[str], None] = lambda _: None
        self.broken: set[str] = set()  # tags that have no valid value
        self._clock = clock
        self.restart()

    def restart(self) -> None:
        """Start as after a power cut: every stove in local, and every register zero."""
        self.remote: set[str] = set()
        self._registers: dict[str, float] = {}
        self._started = self._clock()
        self._last_beat: float | None = None
        self._frozen: Image | None = None

    def step(self) -> None:
        self.sample = self.battery.step_raw()

    @property
    def heartbeat(self) -> int:
        return int((self._clock() - self._started) / self.timing.heartbeat_seconds) % COUNTER_SIZE

    @property
    def hears_heartbeat(self) -> bool:
        last = self._last_beat
        return last is not None and self._clock() - last <= self.timing.watchdog_seconds

    def arm(self, *stoves: str) -> bool:
        """A person turns the selector to remote, which holds only while StoveOps' heart beats."""
        self._watch()
        if self.hears_heartbeat:
            self.remote.update(stoves)
        return self.hears_heartbeat

    def freeze(self, frozen: bool) -> None:
        """Keep answering with the present values, as a gateway does that has lost its PLC."""
        self._frozen = self.image() if frozen else None

    def image(self) -> Image:
        self._watch()
        if self._frozen:
            return self._frozen
        image: Image = {PLC_HEARTBEAT: self.heartbeat}
        image[APP_HEARTBEAT] = self._registers.get(APP_HEARTBEAT, 0)
        for reading in self.sample.readings:
            stove = reading.stove
            image |= {f"{stove}.{name}": getattr(reading, name) for name in (*SIGNALS, "phase")}
            image[f"{stove}.remote"] = stove in self.remote
            for field in ("ack", "result", *COMMAND_FIELDS):
                image[f"{stove}.{field}"] = self._registers.get(f"{stove}.{field}", 0)
            if reading.phase is Phase.ON_BLAST:
                image |= {name: getattr(reading, name) for name in BLAST_MAIN}
        return image | dict.fromkeys(self.broken)

    def write(self, values: dict[str, float]) -> None:
        self._watch()
        if APP_HEARTBEAT in values and values[APP_HEARTBEAT] != self._registers.get(APP_HEARTBEAT):
            self._last_beat = self._clock()
        self._registers |= values
        for reading in self.sample.readings:
            if f"{reading.stove}.sequence" in values:
                self._handle_command(reading)

    def _watch(self) -> None:
        if self.remote and not self.hears_heartbeat:
            self.remote.clear()
            self.report("The heartbeat from StoveOps stopped: every stove is in local.")

    def _handle_command(self, reading: Reading) -> None:
        stove = reading.stove
        gas, air, expires, sequence = (
            self._registers.get(f"{stove}.{field}", LEAVE) for field in COMMAND_FIELDS
        )
        target = Valves(*(None if position == LEAVE else position for position in (gas, air)))
        ack = int(self._registers.get(f"{stove}.ack", 0))
        result = None
        if sequence > 0 and (ack == 0 or ahead(int(sequence), ack) > 0):
            result = self._judge(reading, target, int(expires))
            self._registers |= {f"{stove}.ack": sequence, f"{stove}.result": int(result)}
        if result is Result.ACCEPTED and target:
            self.battery.move(stove, target)
        elif result is Result.ACCEPTED:
            self.remote.discard(stove)
        self.journal.append(Received(stove, int(sequence), target, result))
        answer = "ignored as old" if result is None else result.name.lower().replace("_", " ")
        self.report(f"{stove} command {sequence:g}, gas {gas:.1f}, air {air:.1f}: {answer}")

    def _judge(self, reading: Reading, target: Valves, expires: int) -> Result:
        if not 0 < ahead(expires, self.heartbeat) <= MAX_BEATS_AHEAD:
            return Result.EXPIRED
        if reading.stove not in self.remote:
            return Result.NOT_REMOTE
        if target and reading.phase is not Phase.ON_GAS:
            return Result.NOT_ON_GAS
        gas = self._allows(target.gas, reading.gas_valve, self.limits.gas_valve)
        air = self._allows(target.air, reading.air_valve, self.limits.air_valve)
        return Result.ACCEPTED if gas and air else Result.OUT_OF_LIMITS

    def _allows(self, target: float | None, now: float | None, span: tuple[float, float]) -> bool:
        if target is None or now is None:
            return target is None
        step = self.limits.valve_step_max * STEP_ALLOWANCE
        # A valve that stands outside its range may come back towards it.
        return abs(target - now) <= step and min(span[0], now) <= target <= max(span[1], now)
