"""The simulated batteries, and a PLC that writes down everything that reaches it."""

import struct
import time
from collections.abc import Iterable
from random import Random

from msgspec.structs import replace

from benchmarks.drill.evidence import Domes, Evidence, Read, Target, Write
from stoveops.links.handshake import APP_HEARTBEAT
from stoveops.links.plc.program import Image, Plc
from stoveops.links.points import DIGITS
from stoveops.process.advice import Valves
from stoveops.process.signals import Phase, Sample
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.design import Design
from stoveops.simulator.designs import DEMO

NUDGE = 3.0  # % of travel: enough for any controller to answer
NUDGE_SECONDS = 12.0  # on average


def design_for(period: float, slug: str = "demo") -> Design:
    text = DEMO.site_text.replace("sample_seconds = 3", f"sample_seconds = {period}")
    text = text.replace('slug = "demo"', f'slug = "{slug}"')
    return replace(DEMO, site_text=text + "light_off_seconds = 0\n")


def as_in_registers(values: Iterable[float | None]) -> Domes:
    """So that a value compares equal on both sides of a link."""
    return tuple(v and round(struct.unpack("f", struct.pack("f", v))[0], DIGITS) for v in values)


def domes_of(sample: Sample) -> Domes:
    return as_in_registers(reading.dome_temp for reading in sample.readings)


def target_of(valves: Valves) -> Target:
    gas, air = as_in_registers([valves.gas, valves.air])
    return gas, air


def nudge(battery: SimulatedBattery, sample: Sample, chance: Random) -> None:
    """Now and then push a burning stove off its ratio, so that there is always advice to act on."""
    for reading in sample.readings:
        due = chance.random() < battery.site.battery.sample_seconds / NUDGE_SECONDS
        if due and reading.phase is Phase.ON_GAS and reading.gas_valve:
            battery.move(reading.stove, Valves(reading.gas_valve + chance.choice([-NUDGE, NUDGE])))


class WitnessPlc(Plc):
    evidence: Evidence
    chance: Random

    def step(self) -> None:
        super().step()
        nudge(self.battery, self.sample, self.chance)

    def image(self) -> Image:
        self.evidence.reads.append(Read(time.time(), domes_of(self.sample)))
        return super().image()

    def write(self, values: dict[str, float]) -> None:
        super().write(values)
        if APP_HEARTBEAT in values:
            self.evidence.beats.append(time.time())
            self.arm(*self.stoves)
        else:
            last = self.journal[-1]
            write = Write(time.time(), last.stove, last.sequence, target_of(last.target))
            self.evidence.writes.append(write)
