"""Does an on/off trial find savings that are not there, and does it find those that are?

Each plant is simulated for a few whole trials under the reference expert. A controller run against
itself fires the same whatever the coin says, so each run is judged under many sets of tosses, each
from another first cycle. The baseline is a t test on the same cycles, as a spreadsheet would do it.
Both are read after every pair of blocks from the sixth on.

Then the two really differ. One candidate stops a waste of gas. Another only fires too little, and
lives on stored heat. The truth is a long run under each alone, in the same weather.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np
from msgspec.structs import replace
from rich.console import Console
from rich.table import Table
from scipy.stats import ttest_ind

from stoveops.pacing.proof.blocks import (
    BlockResult,
    LeftOut,
    TrialCycle,
    mean_output,
    output_of,
    wash_out,
)
from stoveops.pacing.proof.design import FEWEST_PAIRS, TrialDesign, candidate_is_next
from stoveops.pacing.proof.report import report_on
from stoveops.process.advice import HOLD, Valves
from stoveops.process.buckets import Buckets
from stoveops.process.cycles import cycles_in
from stoveops.process.figures import Ledger
from stoveops.process.history import History, history_from_samples
from stoveops.process.signals import Phase, Sample
from stoveops.simulator.baselines import ReferenceExpert
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.design import Design
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.recording import drive, reference_expert

TRIAL = TrialDesign("baseline", "candidate")
USUAL, RICH, STARVED = "usual", "rich", "starved"
PLANTS = ("demo", "compact", "large")
SAMPLE_SECONDS = 30  # coarse, since a trial lasts three weeks
TOO_RICH = 0.93  # times the best air/gas ratio
TURNED_DOWN = 3.0  # % of the air valve's travel. The gas follows.
SETTLING_BLOCKS, STEADY_BLOCKS = 3, 5  # of a run under one controller


class Alternating:
    """Fires each burn in the way of the block that it was lit in."""

    def __init__(self, design: Design, ways: Sequence[str]) -> None:
        rich = {name: TOO_RICH * ratio for name, ratio in design.usual_ratios().items()}
        self._expert, self._wasteful = reference_expert(design), ReferenceExpert(design.site, rich)
        self._ways = (way for way in cycle(ways) for _ in range(TRIAL.cycles * len(design.stoves)))
        self._burns = dict.fromkeys(design.site.battery.stoves, (USUAL, 0))  # its way, and samples

    def __call__(self, sample: Sample) -> dict[str, Valves]:
        blind = [replace(reading, dome_temp=None) for reading in sample.readings]  # so never climbs
        usual, wasteful = self._expert(sample), self._wasteful(Sample(sample.time, blind))
        moves = {}
        for reading in sample.readings:
            name = reading.stove
            if reading.phase is not Phase.ON_GAS:
                self._burns.pop(name, None)
                continue
            way, age = self._burns.get(name) or (next(self._ways), 0)
            self._burns[name] = way, age + 1
            moves[name] = (wasteful if way == RICH else usual).get(name, HOLD)
            if way == STARVED and age * SAMPLE_SECONDS == 120 and reading.air_valve:
                moves[name] = Valves(air=reading.air_valve - TURNED_DOWN)
        return moves


def simulate(design: Design, seed: int, ways: Sequence[str]) -> list[TrialCycle]:
    """Every cycle whose light-off was seen, oldest first."""
    spec = design.site.battery
    hours = (len(ways) * TRIAL.cycles + 3) * len(spec.stoves) * spec.on_blast_minutes / 60 * 1.01
    samples = drive(SimulatedBattery(design, seed), hours, Alternating(design, ways))
    return sorted(_cycles(design, history_from_samples(samples)), key=lambda it: it.start_ms)


def _cycles(design: Design, history: History) -> Iterator[TrialCycle]:
    site = design.site
    minutes = {name: Buckets.of_history(own, site) for name, own in history.items()}
    ledger = Ledger(minutes, site)
    for name, own in history.items():
        for cut in cycles_in(own, site):
            if cut.finished and cut.blast_end_ms and cut.gas_start_ms > own.time[0] * 1000:
                seen = minutes[name].between(cut.gas_start_ms, cut.blast_end_ms + 1)
                output = output_of(ledger.figures(name, cut), seen, site.battery.blast_set_point)
                yield TrialCycle(name, cut.gas_start_ms, output, None if output else LeftOut.BROKEN)


def in_blocks(design: Design, cycles: list[TrialCycle], order: Sequence[bool]) -> list[BlockResult]:
    stoves = design.site.battery.stoves
    size = TRIAL.cycles * len(stoves)
    parts = (wash_out(cycles[n * size : (n + 1) * size], TRIAL.washout) for n in range(len(order)))
    return [BlockResult(n + 1, order[n], stoves, part) for n, part in enumerate(parts)]


def tossed(luck: random.Random) -> list[bool]:
    order: list[bool] = []
    for _ in range(2 * TRIAL.pairs):
        order.append(candidate_is_next(order, lambda: luck.random() < 0.5))
    return order


def ever_claims(blocks: list[BlockResult]) -> bool:
    changes = [step.so_far for step in report_on(TRIAL, blocks).steps if step.so_far]
    return any((change.low or 0) > 0 or (change.high or 0) < 0 for change in changes)


def t_test_ever_claims(blocks: list[BlockResult]) -> bool:
    sides: tuple[list[float], list[float]] = ([], [])
    for block in blocks:
        sides[block.candidate].extend(c.output.gas_per_heat for c in block.counted if c.output)
        due = block.number % 2 == 0 and block.number >= 2 * FEWEST_PAIRS
        if due and ttest_ind(*sides).pvalue < 0.05:
            return True
    return False


def steady_gas(design: Design, cycles: list[TrialCycle]) -> float:
    size = TRIAL.cycles * len(design.stoves)
    steady = cycles[SETTLING_BLOCKS * size : (SETTLING_BLOCKS + STEADY_BLOCKS) * size]
    return mean_output([each.output for each in steady if each.output]).gas_per_heat


def measure(name: str, seed: int, runs: int, tosses: int) -> Iterator[str]:
    design, luck = DESIGNS[name].with_site(sample_seconds=SAMPLE_SECONDS), random.Random(seed)
    usual = [simulate(design, seed + run, [USUAL] * 2 * TRIAL.pairs) for run in range(runs)]
    alone, same = {USUAL: usual[0]}, []
    for run in usual:
        whole = run[: 2 * TRIAL.pairs * TRIAL.cycles * len(design.stoves)]
        for first in luck.choices(range(len(whole)), k=tosses):
            same.append(in_blocks(design, whole[first:] + whole[:first], tossed(luck)))
    for claims in (ever_claims, t_test_ever_claims):
        yield f"{np.mean(list(map(claims, same))):.1%}"
    for way in (RICH, STARVED):
        alone[way] = simulate(design, seed, [way] * (SETTLING_BLOCKS + STEADY_BLOCKS))
    for two in ((RICH, USUAL), (USUAL, STARVED)):
        order = tossed(luck)
        before, after = (steady_gas(design, alone[way]) for way in two)
        cycles = simulate(design, seed, [two[candidate] for candidate in order])
        report = report_on(TRIAL, in_blocks(design, cycles, order))
        assert report.figures
        found = report.figures.gas_per_heat.change
        yield f"{after / before - 1:+.1%}"
        yield f"{report.verdict}: {found.estimate:+.1f}% ({found.low:+.1f} to {found.high:+.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3, help="of each plant against itself")
    parser.add_argument("--tosses", type=int, default=100, help="trials made of each such run")
    parser.add_argument("--plants", nargs="+", choices=DESIGNS, default=PLANTS)
    options = parser.parse_args()
    real = ("No more waste: true", "Reported", "Starved: true", "Reported")
    table = Table("Plant", "False claims", "Of a t test", *real)
    for name in options.plants:
        table.add_row(name, *measure(name, options.seed, options.runs, options.tosses))
    Console(width=150).print(table)


if __name__ == "__main__":
    main()
