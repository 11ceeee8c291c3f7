"""Every controller in closed loop, on simulated plants that it knows only through their history.

All controllers meet the same gas, pressures and noise, on seeds that made no history.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec

from casebase.dome.controller import CaseController
from casebase.dome.library import MoveLibrary
from casebase.seeds import Seeds, find_seeds
from inference.controllers.rl import RLController
from inference.policy.card import PolicyCard
from inference.policy.runtime import Policy
from inference.profile import Profile, fit_profile
from inference.seeking import rehearse
from stoveops.commissioning.pipeline import commission
from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import State, decode, encode
from stoveops.control.loop.step import advance
from stoveops.control.loop.trial import decider
from stoveops.process.advice import Controller, Valves
from stoveops.process.signals import Sample
from stoveops.process.site import Site
from stoveops.process.trial import Decide, Score, run_trial
from stoveops.simulator.baselines import never_move
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.design import Design
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.faults import Fault, FaultKind
from stoveops.simulator.recording import drive, record_history, reference_expert

HISTORY_SEED, FIRST_SEED = 1, 100
FULL = {"designs": list(DESIGNS), "history_hours": 96.0, "seeds": 2, "hours": 9.0}
QUICK = {"designs": ["demo", "pair", "worn"], "history_hours": 24.0, "seeds": 1, "hours": 4.0}
FAULT_SECONDS = 3600.0  # into the run
NO_METERS = Fault(FaultKind.NO_FLOW_METERS)
DRIFT = Fault(FaultKind.DRIFT)  # every gas meter goes 25% low over 15 minutes
HEADER = f"{'':38}{'flame loss':>11}{'x ref.':>8}{'target':>8}{'unburnt':>9}{'travel':>8}  broken"


class Learned(msgspec.Struct):
    profile: Profile
    seeds: Seeds
    card: PolicyCard | None = None
    onnx: bytes = b""
    ranking: list[str] | None = None

    def controllers(self, site: Site) -> list[Controller[Any]]:
        found: list[Controller[Any]] = [
            CaseController(site, MoveLibrary(dict(enumerate(self.seeds.moves))))
        ]
        if self.card:
            found.append(RLController(site, Policy(self.card, self.onnx)))
        return found

    def setup(self, site: Site, only: str | None = None) -> Setup:
        wanted = [each for each in self.controllers(site) if only in (None, each.name)]
        return Setup(site, self.profile, wanted, self.ranking)


@dataclass(frozen=True)
class Entrant:
    label: str
    decider: Callable[[], Decide]
    target: float | None = None  # flame loss over the reference expert's
    fault: Fault | None = None
    fault_seconds: float = 0.0
    with_cap: bool = False  # also run with the dome target in reach


def learn(design: Design, hours: float, quick: bool, cache: Path | None) -> Learned:
    kind = "quick" if quick else "full"
    file = cache / f"{design.site.battery.slug}-{kind}-{hours:g}h.msgpack" if cache else None
    if file and file.exists():
        return msgspec.msgpack.decode(file.read_bytes(), type=Learned)
    site, history = design.site, record_history(design, HISTORY_SEED, hours)
    if quick:
        profile = rehearse(site, fit_profile(site, history), history)
        learned = Learned(profile, find_seeds(site, history))
    else:
        done = commission(site, history)
        ranking = list(done.report.ranking)
        learned = Learned(done.profile, done.seeds, done.policy_card, done.policy_onnx, ranking)
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(msgspec.msgpack.encode(learned))
    return learned


def entrants(design: Design, learned: Learned) -> Iterator[Entrant]:
    site = design.site

    def alone(name: str) -> Callable[[], Decide]:
        return lambda: decider(learned.setup(site, name), Orders(main=name, failover=False))

    def reference() -> Decide:
        return reference_expert(design)

    yield Entrant("reference expert", reference, with_cap=True)
    yield Entrant("never move", lambda: never_move)
    yield Entrant("expert", alone("expert"), with_cap=True)
    yield Entrant("expert, uncommissioned", lambda: decider(Setup(site)), 1.5)
    yield Entrant("cbr", alone("cbr"))
    yield Entrant("optimizer, no flow meters", alone("optimizer"), 0.4, NO_METERS, with_cap=True)
    if learned.card:
        yield Entrant("rl, no flow meters", alone("rl"), 1.0, NO_METERS, with_cap=True)
    yield Entrant("reference expert, meters drift", reference, None, DRIFT, FAULT_SECONDS)
    yield Entrant(
        "default arrangement, meters drift",
        lambda: decider(learned.setup(site)),
        1.2,
        DRIFT,
        FAULT_SECONDS,
    )


def trial(design: Design, entrant: Entrant, seed: int, hours: float) -> Score:
    plant, decide = SimulatedBattery(design, seed), entrant.decider()
    start, fault = plant.time, entrant.fault

    def with_fault(sample: Sample) -> Mapping[str, Valves]:
        nonlocal fault
        if fault and (plant.time - start).total_seconds() >= entrant.fault_seconds:
            plant.inject(fault)
            fault = None
        return decide(sample)

    return run_trial(plant, with_fault, hours)


def broken(scores: list[Score]) -> str:
    return ", ".join(sorted({limit for score in scores for limit in score.breaches})) or "none"


def print_flame_table(design: Design, learned: Learned, seeds: range, hours: float) -> None:
    design, reference = design.with_dome_out_of_reach(), 0.0
    print(HEADER)
    for entrant in entrants(design, learned):
        scores = [trial(design, entrant, seed, hours) for seed in seeds]
        loss = fmean(score.flame_loss for score in scores)
        reference = reference or loss
        print(
            f"{entrant.label:38}{loss:8.2f} °C{loss / reference:8.2f}{entrant.target or '':>8}"
            f"{fmean(score.unburnt for score in scores):8.2f}%"
            f"{fmean(score.valve_travel for score in scores):8.0f}  {broken(scores)}",
            flush=True,
        )


def print_dome_cap(design: Design, learned: Learned, seed: int, hours: float) -> None:
    limits = design.site.limits
    print(
        f"With the dome target at {limits.dome_target:g} °C and its limit at {limits.dome_max:g}:"
    )
    for entrant in entrants(design, learned):
        if entrant.with_cap:
            score = trial(design, entrant, seed, hours)
            print(
                f"  {entrant.label:28}mean {score.dome_mean:.0f}, peak {score.dome_peak:.0f} °C;"
                f" broken: {broken([score])}",
                flush=True,
            )


def print_cost(design: Design, learned: Learned) -> None:
    """As the worker pays it: the state is read and written back at every tick."""
    site = design.site
    samples = list(drive(SimulatedBattery(design, FIRST_SEED), 1.0))
    orders = dict.fromkeys(site.battery.stoves, Orders())
    setups = {"expert, optimizer": Setup(site, learned.profile), "all": learned.setup(site)}
    for label, setup in setups.items():
        stored, began = encode(State()), time.process_time()
        for sample in samples:
            state = decode(setup, stored)
            advance(setup, state, sample, orders)
            stored = encode(state)
        each = (time.process_time() - began) / len(samples) / len(orders)
        print(f"Tick with {label}: {each * 1e6:.0f} µs a stove, {len(stored):,} bytes of state")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="no training, and short runs")
    parser.add_argument("--designs", nargs="+", choices=DESIGNS)
    parser.add_argument("--history-hours", type=float)
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--hours", type=float, help="of each run")
    parser.add_argument("--cache", type=Path, help="a folder that keeps what was learned")
    parser.set_defaults(**(QUICK if parser.parse_args().quick else FULL))
    args = parser.parse_args()
    seeds = range(FIRST_SEED, FIRST_SEED + args.seeds)
    print("Simulated. Travel is % of a valve's stroke per burn hour.")
    for name in args.designs:
        design = DESIGNS[name]
        print(f"\n{name}{' (held out from all tuning)' if design.held_out else ''}", flush=True)
        learned = learn(design, args.history_hours, args.quick, args.cache)
        print_flame_table(design, learned, seeds, args.hours)
        print_dome_cap(design, learned, FIRST_SEED, args.hours)
        print_cost(design, learned)


if __name__ == "__main__":
    main()
