"""How fast the simulator runs, and how hard each plant is to fire. All figures are simulated."""

import argparse
import time
from statistics import fmean

from stoveops.process.trial import Score, run_trial
from stoveops.simulator.baselines import never_move
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.design import Design
from stoveops.simulator.designs import DEMO, DESIGNS
from stoveops.simulator.fleet import Fleet
from stoveops.simulator.recording import reference_expert

LEAST_SPEED = 2_000  # times real time, which a demo and a closed-loop test need
FLEET_SIZE = 500


def speed() -> None:
    began = time.process_time()
    battery = SimulatedBattery(DEMO)
    print(f"Warm start: {time.process_time() - began:.2f} s of CPU")
    began, steps = time.process_time(), 20_000
    for _ in range(steps):
        battery.step()
    times = steps * DEMO.site.battery.sample_seconds / (time.process_time() - began)
    print(f"One battery: {times:,.0f}x real time (needed: {LEAST_SPEED:,}x)")
    fleet = Fleet([DEMO], FLEET_SIZE)
    began, seconds = time.process_time(), 90
    for _ in range(seconds // 3):
        fleet.advance(3)
    times = seconds / (time.process_time() - began)
    print(f"{FLEET_SIZE} batteries at once: {times:,.0f}x real time")


def trials(design: Design, seeds: int, hours: float, expert: bool) -> list[Score]:
    return [
        run_trial(
            SimulatedBattery(design, seed),
            reference_expert(design) if expert else never_move,
            hours,
        )
        for seed in range(seeds)
    ]


def difficulty(seeds: int, hours: float) -> None:
    print(f"\nMeans of {seeds} seeds x {hours:g} h; never move | reference expert")
    print(f"{'plant':8}{'flame loss, °C':>18}{'unburnt, %':>16}{'travel, %/h':>16}")
    for name, design in DESIGNS.items():
        both = [trials(design, seeds, hours, expert) for expert in (False, True)]
        cells = (
            " | ".join(f"{fmean(getattr(s, field) for s in scores):{form}}" for scores in both)
            for field, form in (("flame_loss", ".1f"), ("unburnt", ".2f"), ("valve_travel", ".0f"))
        )
        print("{:8}{:>18}{:>16}{:>16}".format(name, *cells))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--hours", type=float, default=24)
    arguments = parser.parse_args()
    speed()
    difficulty(arguments.seeds, arguments.hours)
