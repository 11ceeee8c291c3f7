"""How soon the sensor checks catch faults, and how quiet they stay without any.

python -m benchmarks.sensors [--site SITE.toml --history FILE.csv] [--pump skab.csv]
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl

from inference.profile import Profile, fit_profile
from inference.sensing import SensorMemory, Sensors
from inference.sensing.replay import replay
from inference.sensing.watch import Rules, Watch, watch_signal
from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import State
from stoveops.control.loop.step import advance
from stoveops.historian.reader import read_export
from stoveops.process.history import History, StoveHistory
from stoveops.process.site import Site, parse_site
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.design import Design
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.faults import Fault, FaultKind
from stoveops.simulator.recording import drive, record_history

HISTORY_HOURS, HEALTHY_HOURS = 24, 8
WARM_SECONDS, PATIENCE_SECONDS = 1200, 1500
FAULTS = {
    "gas meter drifts -25% in 15 min": Fault(FaultKind.DRIFT, signal="gas_flow"),
    "gas meter drifts +25% in 15 min": Fault(FaultKind.DRIFT, signal="gas_flow", size=0.25),
    "air meter drifts -25% in 15 min": Fault(FaultKind.DRIFT, signal="air_flow"),
    "gas meter drifts -25% in 1 h": Fault(FaultKind.DRIFT, signal="gas_flow", ramp=3600),
    "gas meter frozen": Fault(FaultKind.FROZEN, signal="gas_flow"),
    "gas meter dead": Fault(FaultKind.DEAD, signal="gas_flow"),
    "gas meter spiking": Fault(FaultKind.SPIKES, signal="gas_flow"),
    "gas gauge frozen": Fault(FaultKind.FROZEN, signal="gas_pressure"),
    "dome open circuit": Fault(FaultKind.OPEN_THERMOCOUPLE, signal="dome_temp"),
    "dome frozen": Fault(FaultKind.FROZEN, signal="dome_temp"),
    "dome spiking by 5%": Fault(FaultKind.SPIKES, signal="dome_temp", size=0.05),
    "gas valve stuck": Fault(FaultKind.STICKING_VALVE, signal="gas_valve"),
}
UPSETS = (
    Fault(FaultKind.PRESSURE_DIP, duration=300),
    Fault(FaultKind.LEAN_GAS, duration=1800),
    Fault(FaultKind.PRESSURE_DIP, size=0.6, duration=120, ramp=3),
    Fault(FaultKind.FURNACE_STOP, duration=1200),
)
UPSET_EVERY_SECONDS = 4000


def run(
    battery: SimulatedBattery, profile: Profile | None
) -> Iterator[tuple[float, set[tuple[str, str]]]]:
    """The seconds gone and the suspects, sample by sample, with the tick in auto."""
    site = battery.site
    setup, state, seconds = Setup(site, profile), State(), 0.0
    orders = dict.fromkeys(site.battery.stoves, Orders())
    while True:
        outcomes = advance(setup, state, battery.step(), orders)
        for stove, outcome in outcomes.items():
            battery.move(stove, outcome.write)
        seconds += site.battery.sample_seconds
        yield seconds, {(stove, name) for stove, o in outcomes.items() for name in o.suspect}


def delay(design: Design, profile: Profile | None, fault: Fault, seed: int) -> float | None:
    """Seconds from the fault's onset, 20 minutes into a burn, until its signal is suspect."""
    battery = SimulatedBattery(design, seed)
    onset = victim = None
    for seconds, suspects in run(battery, profile):
        if onset is not None:
            if (victim, fault.signal) in suspects:
                return seconds - onset
            if seconds > onset + PATIENCE_SECONDS:
                break
        elif seconds >= WARM_SECONDS:
            ages = {name: f.burn_seconds for name, f in battery.truth().firing.items()}
            victim = next((n for n, age in ages.items() if 0 <= age - WARM_SECONDS < 600), None)
            if victim:
                battery.inject(Fault(fault.kind, victim, fault.signal, fault.size, ramp=fault.ramp))
                onset = seconds
    return None


def out_of_range(design: Design, fault: Fault, seed: int) -> bool:
    battery = SimulatedBattery(design, seed)
    battery.inject(fault)
    samples = drive(battery, PATIENCE_SECONDS / 3600)
    return any(reading.bad for sample in samples for reading in sample.readings)


def false_flags(design: Design, profile: Profile | None, seed: int) -> Counter[str]:
    """Flags raised by healthy instruments, through dips, lean gas and furnace stops."""
    battery = SimulatedBattery(design, seed)
    flags: Counter[str] = Counter()
    before: set[tuple[str, str]] = set()
    upsets = 0
    for seconds, suspects in run(battery, profile):
        flags.update(signal for _, signal in suspects - before)
        before = suspects
        if seconds > (upsets + 1) * UPSET_EVERY_SECONDS:
            battery.inject(UPSETS[upsets % len(UPSETS)])
            upsets += 1
        if seconds >= HEALTHY_HOURS * 3600:
            break
    return flags


def simulated(names: list[str], seed: int) -> None:
    plants = [
        (design, fit_profile(design.site, record_history(design, seed, HISTORY_HOURS)))
        for design in (DESIGNS[name] for name in names)
    ]
    print(f"Simulated, on {', '.join(names)}. Seconds to catch, median / worst:")
    print(f"{'':34}{'commissioned':>22}{'uncommissioned':>22}")
    for label, fault in FAULTS.items():
        fitted = [delay(design, profile, fault, seed + 1) for design, profile in plants]
        unfitted = [delay(design, None, fault, seed + 1) for design, _ in plants]
        print(f"{label:34}{_summary(fitted):>22}{_summary(unfitted):>22}")
    caught = [label for label, fault in FAULTS.items() if out_of_range(plants[0][0], fault, seed)]
    print(f"Baseline: checking ranges alone catches {', '.join(caught)}.")
    for name, (design, profile) in zip(names, plants, strict=True):
        counts = [dict(false_flags(design, known, seed + 2)) or 0 for known in (profile, None)]
        print(f"False flags in {HEALTHY_HOURS} h of upsets on {name}: {counts[0]}, {counts[1]}")


def _summary(delays: list[float | None]) -> str:
    caught = [seconds for seconds in delays if seconds is not None]
    missed = f" ({len(delays) - len(caught)} missed)" if None in delays else ""
    return (f"{median(caught):.0f} / {max(caught):.0f}" if caught else "-") + missed


def recorded(site: Site, history: History) -> None:
    """Replay a healthy record, with a profile from its first day and with none."""
    samples = list(replay(history))
    first_day = {name: r.between(0, samples[0][0] + 86_400) for name, r in history.items()}
    count = sum(map(len, history.values()))
    for label, profile in ("commissioned", fit_profile(site, first_day)), ("uncommissioned", None):
        sensors, memory, flagged = Sensors(site, profile), SensorMemory(), 0
        started = time.process_time()
        for now, readings in samples:
            flagged += sum(bool(c.suspect) for c in sensors.check(memory, now, readings).values())
        each = (time.process_time() - started) / count * 1e6
        print(f"{site.battery.name}, {label}: {flagged} of {count:,} flagged, {each:.0f} µs each")


def read_history(path: Path, site: Site) -> History:
    tables: dict[str, list[np.ndarray]] = {}
    with path.open("rb") as file, read_export(file, site) as export:
        for window in export.windows:
            for stove, rows in window.items():
                table = np.column_stack([rows.time / 1000, rows.phase, rows.values])
                tables.setdefault(stove, []).append(table)
    return {stove: StoveHistory.from_table(np.vstack(parts)) for stove, parts in tables.items()}


def pump(path: Path) -> None:
    """The stuck and spike checks at their strictest: no spike is too small to count."""
    for column in pl.read_csv(path, separator=";").drop("datetime"):
        watch, rules = Watch(), Rules(least_spike=0.0)
        faults = Counter(watch_signal(watch, rules, value, 1.0) for value in column)
        del faults[None]
        print(f"Pump rig (real), {column.name}: {dict(faults) or 0} in {len(column):,} readings")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    held_out = [name for name, design in DESIGNS.items() if design.held_out]
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=held_out)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--site", type=Path, help="the site file of --history")
    parser.add_argument("--history", type=Path, help="a healthy record, as the standard CSV")
    parser.add_argument("--pump", type=Path, help="SKAB's anomaly-free file")
    options = parser.parse_args()
    if bool(options.history) != bool(options.site):
        parser.error("--site and --history go together")
    if options.history:
        site = parse_site(options.site.read_text())
        recorded(site, read_history(options.history, site))
    if options.pump:
        pump(options.pump)
    if not options.history and not options.pump:
        simulated(options.designs, options.seed)


if __name__ == "__main__":
    main()
