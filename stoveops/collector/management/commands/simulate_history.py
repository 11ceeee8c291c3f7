import csv
from argparse import ArgumentParser
from datetime import UTC, datetime, timedelta
from typing import Any

from stoveops.management.base import UncheckedCommand
from stoveops.process.errors import InputError
from stoveops.process.signals import SIGNALS
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.recording import drive

MAX_HOURS = 366 * 24


class Command(UncheckedCommand):
    help = "Write the simulated PLC's past as the standard CSV, to rehearse commissioning."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--design", choices=DESIGNS, default="demo")
        parser.add_argument("--hours", type=float, default=96, help="Up to now. By default 96.")
        # Not the PLC's own seed, whose gas and pressures the controllers would then have seen.
        parser.add_argument("--seed", type=int, default=1)

    def handle(self, *args: Any, design: str, hours: float, seed: int, **_: Any) -> None:
        if seed < 0:
            raise InputError("--seed must not be negative.")
        if not 0 < hours <= MAX_HOURS:
            raise InputError(f"--hours must be more than 0, and at most {MAX_HOURS}.")
        start = (datetime.now(UTC) - timedelta(hours=hours)).replace(second=0, microsecond=0)
        battery = SimulatedBattery(DESIGNS[design], seed, start)
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow(["time", "stove", "phase", *SIGNALS])
        for sample in drive(battery, hours):
            time = sample.time.astimezone(battery.site.zone).isoformat()
            writer.writerows(
                [time, reading.stove, reading.phase, *(getattr(reading, it) for it in SIGNALS)]
                for reading in sample.readings
            )
