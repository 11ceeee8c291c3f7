"""The case base: forecast error, the dome controller in closed loop, and retrieval from 100,000.

Every plant here is simulated. `pair` and `worn` were not used to tune anything.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median

import numpy as np
from msgspec.structs import replace
from sklearn.neighbors import NearestNeighbors

from benchmarks.twin import load
from casebase.blast.backtest import backtest
from casebase.blast.case import ATTRIBUTES, NAMES, Blow
from casebase.blast.published import neighbour_count
from casebase.blast.screening import cases_in
from casebase.dome.controller import CaseController
from casebase.dome.library import MoveLibrary
from casebase.dome.seeding import moves_in
from casebase.retrieval.index import Index
from inference.profile import fit_profile
from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.trial import decider
from stoveops.process.history import History
from stoveops.process.site import Site, parse_site
from stoveops.process.trial import run_trial
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.design import Design
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.recording import record_history
from tests.support.cases import many_like

LEARNED_FROM, CYCLES = 48, 110
HISTORY_SEED, TRIAL_SEED = 300, 400
MANY = 100_000

# A slow scan makes the histories cheap, and a forecast has only a point a minute.
SLOW = {name: design.with_site(sample_seconds=10) for name, design in DESIGNS.items()}
FORECAST_PLANTS = {
    "compact": SLOW["compact"],
    "pair": SLOW["pair"],
    "pair, blows ±10%": replace(SLOW["pair"], blow_spread=0.1),
    "worn, mixer": SLOW["worn"],
    "demo, mixer": SLOW["demo"],
    "demo, mixer 40 °C up": SLOW["demo"].with_site(blast_set_point=1210),
}


def cases_of(site: Site, history: History) -> list[Blow]:
    return [screened.case for screened in cases_in(site, history) if not screened.kept_out]


def simulated_cases(design: Design, seed: int, cycles: int = CYCLES) -> list[Blow]:
    hours = cycles * design.site.battery.on_blast_minutes / 60
    return cases_of(design.site, record_history(design, seed, hours))


def forecasts(name: str, site: Site, runs: list[list[Blow]]) -> None:
    results = [backtest(site, cases, LEARNED_FROM) for cases in runs]

    def mean(field: str) -> float:
        values = [value for each in results if (value := getattr(each, field)) is not None]
        return fmean(values) if values else np.nan

    worst = max((each.worst_loss_error or 0) for each in results if each)
    loss = f"{mean('loss_error'):7.1f} ({worst:.1f})" if worst else ""
    print(
        f"{name:22}{mean('adapted'):8.2f}{mean('published'):10.2f}"
        f"{mean('adapted') / mean('published'):7.2f}{mean('previous_blow'):10.2f}"
        f"{mean('covered'):7.0%}{loss}",
        flush=True,
    )


def dome(name: str, seeds: int, hours: float) -> None:
    design = DESIGNS[name].with_dome_out_of_reach()
    site, history = design.site, record_history(design, HISTORY_SEED, 36)
    cbr = CaseController(site, MoveLibrary(dict(enumerate(moves_in(site, history)))))
    setup = Setup(site, fit_profile(site, history), [cbr])
    for main in ("expert", "cbr"):
        orders = Orders(main=main, failover=False)
        scores = [
            run_trial(SimulatedBattery(design, TRIAL_SEED + seed), decider(setup, orders), hours)
            for seed in range(seeds)
        ]
        fields = ("flame_loss", "valve_travel", "unburnt")
        figures = (fmean(getattr(score, field) for score in scores) for field in fields)
        print(f"{name + ', ' + main:22}" + "".join(f"{each:14.2f}" for each in figures), flush=True)


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    """The median CPU time."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return 1000 * median(times)


def retrieval(table: np.ndarray) -> None:
    index = Index(ATTRIBUTES, table, {})
    points = np.ascontiguousarray(index.scores[:, index.weights > 0])
    brute = NearestNeighbors(algorithm="brute").fit(points)
    query = table[0] + 1.0
    values = dict(zip(NAMES, query, strict=True))
    point = ((query - index.centre) / index.scale)[None, index.weights > 0]
    for k in (7, 120, neighbour_count(MANY)):
        same = set(index.nearest(values, k).rows) == set(brute.kneighbors(point, k)[1][0])
        ours = milliseconds(lambda k=k: index.nearest(values, k), 200)  # type: ignore[misc]
        theirs = milliseconds(lambda k=k: brute.kneighbors(point, k), 50)  # type: ignore[misc]
        print(
            f"retrieve {k:3}: {ours:.2f} ms; scikit-learn {theirs:.2f} ms "
            f"({theirs / ours:.1f}x); same cases: {same}"
        )


def main() -> None:
    parts = ["forecasts", "dome", "speed"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--history", nargs=2, type=Path, metavar=("SITE.toml", "HISTORY.csv"))
    options = parser.parse_args()
    if "forecasts" in options.only:
        print(f"Forecasts from {LEARNED_FROM} cases: mean absolute error on later blows, °C")
        print(f"{'':22} adapted published  ratio  previous   band  set point lost, min off (worst)")
        if options.history:
            site = parse_site(options.history[0].read_text(encoding="utf-8"))
            forecasts(site.battery.slug, site, [cases_of(site, load(options.history[1], site))])
        for name, design in FORECAST_PLANTS.items():
            seeds = range(HISTORY_SEED, HISTORY_SEED + options.seeds)
            forecasts(name, design.site, [simulated_cases(design, seed) for seed in seeds])
    if "dome" in options.only:
        print(f"\n{'Dome control':22}{'flame loss, °C':>14}{'travel, %/h':>14}{'unburnt, %':>14}")
        for name in ("pair", "worn"):
            dome(name, options.seeds, hours=8)
    if "speed" in options.only:
        print(f"\nCPU time with {MANY:,} cases")
        cases = simulated_cases(SLOW["compact"], HISTORY_SEED, LEARNED_FROM)[6:]
        retrieval(many_like(cases, ATTRIBUTES, MANY))


if __name__ == "__main__":
    main()
