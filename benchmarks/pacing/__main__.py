"""What pacing saves on simulated plants that it knows only through their history.

Fuel is counted per unit of heat given to the blast or left in the bricks, after a warm-up, so
that spending a stove's first reserve is no saving.
"""

import argparse
import time
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import msgspec

from benchmarks.control import FIRST_SEED, HISTORY_SEED, broken
from benchmarks.pacing.fixed import at_design_air, least_rate
from benchmarks.pacing.hindsight import optimum
from benchmarks.pacing.tape import Recorder, Tape, replay, total
from inference.heat.fit import fit_heat
from inference.heat.model import HeatModel
from inference.profile import Profile, fit_profile
from inference.seeking import rehearse
from stoveops.control.loop.orders import Orders
from stoveops.control.loop.pacing import what_if
from stoveops.control.loop.setup import PACER, Setup
from stoveops.control.loop.state import State
from stoveops.control.loop.step import advance
from stoveops.control.loop.trial import decider
from stoveops.process.advice import Valves
from stoveops.process.pacing import USUAL_DEMAND, Demand
from stoveops.process.signals import Sample
from stoveops.process.trial import Score, run_trial
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.design import Design
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.recording import drive, record_history, reference_expert

ALLOWED_SHORT = 2.0  # % of the time
FULL = {"designs": ["demo", "large", "worn"], "seeds": 2, "hours": 24.0, "history_hours": 48.0}
QUICK = {"designs": ["demo"], "seeds": 1, "hours": 12.0, "history_hours": 24.0}
WARM_UP_HOURS = 12.0


class Result(NamedTuple):
    """Savings are % of the expert's fuel, at the least rate that is short no more often."""

    saving: float
    by_ratio: float  # the paced run's air/gas ratio, at its own best fixed rate
    hindsight: float
    over_allowed: float  # the saving when the expert may be short for 2% of the time
    over_each: float  # and when it has the best fixed rate for each stove
    short: float
    expert_short: float
    hindsight_short: float
    expert_rate: float
    trim: float  # % by which the replay changed the rate of the expert's closed-loop run


def learn(design: Design, hours: float, cache: Path | None) -> tuple[Profile, HeatModel]:
    file = cache / f"{design.site.battery.slug}-heat-{hours:g}h.msgpack" if cache else None
    if file and file.exists():
        return msgspec.msgpack.decode(file.read_bytes(), type=tuple[Profile, HeatModel])
    site, history = design.site, record_history(design, HISTORY_SEED, hours)
    profile = rehearse(site, fit_profile(site, history), history)
    heat = fit_heat(site, profile, history)
    assert isinstance(heat, HeatModel), heat
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(msgspec.msgpack.encode((profile, heat)))
    return profile, heat


def run(plant: SimulatedBattery, setup: Setup, main: str, hours: float) -> tuple[Score, list[Tape]]:
    recorder, decide = Recorder(plant), decider(setup, Orders(main=main, failover=False))
    warm = plant.time.timestamp() + 3600 * WARM_UP_HOURS

    def recording(sample: Sample) -> Mapping[str, Valves]:
        if sample.time.timestamp() <= warm:
            recorder.start_scoring()
        recorder.record()
        return decide(sample)

    return run_trial(plant, recording, WARM_UP_HOURS + hours), recorder.tapes


def compare(
    design: Design, profile: Profile, heat: HeatModel, seed: int, hours: float
) -> tuple[Result, Score]:
    site = design.site
    score, tapes = run(
        SimulatedBattery(design, seed), Setup(site, profile, heat=heat), "optimizer", hours
    )
    paced = total(map(replay, tapes))
    rate, unpaced = least_rate(tapes, paced.short_percent, at_design_air)
    plant, alone = SimulatedBattery(design, seed), Setup(site, profile)
    alone.seeker, alone.controllers = None, {"expert": alone.controllers["expert"]}  # for speed
    plant.preset_firing(rate)
    expert_tapes = run(plant, alone, "expert", hours)[1]
    trim, expert = least_rate(expert_tapes, paced.short_percent)
    allowed = least_rate(expert_tapes, ALLOWED_SHORT)[1]
    each = total(least_rate([tape], paced.short_percent)[1] for tape in expert_tapes)
    best = total(optimum(design, tape) for tape in tapes)
    pairs = [(paced, expert), (unpaced, expert), (best, expert), (paced, allowed), (paced, each)]
    savings = [100 * (1 - ours.fuel_per_heat / theirs.fuel_per_heat) for ours, theirs in pairs]
    shorts = [balance.short_percent for balance in (paced, expert, best)]
    return Result._make([*savings, *shorts, rate * trim, 100 * (trim - 1)]), score


def print_cost(design: Design, profile: Profile, heat: HeatModel) -> None:
    setup, state = Setup(design.site, profile, heat=heat), State()
    assert setup.pacer and design.site.battery.blast_set_point
    update, spent = setup.pacer.update, []

    def timed(*args: object) -> None:
        began = time.process_time()
        update(*args)  # type: ignore[arg-type]
        spent.append(time.process_time() - began)

    setup.pacer.update = timed  # type: ignore[assignment,method-assign]
    for sample in drive(SimulatedBattery(design, FIRST_SEED), 3.0, reference_expert(design)):
        advance(setup, state, sample, {}, demand=USUAL_DEMAND)
    began = time.process_time()
    what_if(setup, state, Demand(set_point=design.site.battery.blast_set_point + 100))
    print(
        f"  Pacing's CPU a battery: {1e6 * fmean(spent):.0f} µs a sample, {1e3 * max(spent):.1f} ms"
        f" at most; a what-if {1e3 * (time.process_time() - began):.1f} ms;"
        f" {len(msgspec.msgpack.encode(state.memories[PACER])):,} bytes of state"
    )


def print_results(results: list[Result], scores: list[Score]) -> None:
    mean = Result._make(map(fmean, zip(*results, strict=True)))
    each = ", ".join(f"{result.saving:.2f}" for result in results)
    print(
        f"  Saving {mean.saving:.2f}% (target 3; by seed {each}): ratio {mean.by_ratio:.2f},"
        f" pacing {mean.saving - mean.by_ratio:.2f}\n"
        f"  Hindsight optimum {mean.hindsight:.2f}%, so {mean.saving / mean.hindsight:.0%}"
        " of the gap is closed\n"
        f"  Saving over the expert allowed 2% short {mean.over_allowed:.2f}%,"
        f" and over a fixed rate for each stove {mean.over_each:.2f}%\n"
        f"  Blast short {mean.short:.2f}% of the time (target 2; expert {mean.expert_short:.2f},"
        f" hindsight {mean.hindsight_short:.2f})\n"
        f"  The expert's rate is {mean.expert_rate:.3f} of the design's,"
        f" of which replay trimmed {mean.trim:+.1f}%\n"
        f"  In closed loop, warm-up too: short {fmean(s.blast_short or 0 for s in scores):.2f}%,"
        f" unburnt {fmean(s.unburnt for s in scores):.2f}%,"
        f" dome peak {max(s.dome_peak for s in scores):.0f} °C,"
        f" waste gas peak {max(s.waste_gas_peak for s in scores):.0f} °C,"
        f" limits broken: {broken(scores)}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one plant, and a short run")
    paced = [name for name, design in DESIGNS.items() if design.site.battery.blast_set_point]
    parser.add_argument("--designs", nargs="+", choices=paced)
    parser.add_argument("--history-hours", type=float)
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--hours", type=float, help="of each run, after its warm-up")
    parser.add_argument("--cache", type=Path, help="a folder that keeps what was learned")
    parser.set_defaults(**(QUICK if parser.parse_args().quick else FULL))
    args = parser.parse_args()
    print("Simulated.")
    for name in args.designs:
        design = DESIGNS[name]
        print(f"{name}{' (held out from all tuning)' if design.held_out else ''}", flush=True)
        learned = learn(design, args.history_hours, args.cache)
        seeds = range(args.first_seed, args.first_seed + args.seeds)
        results, scores = zip(
            *(compare(design, *learned, s, args.hours) for s in seeds), strict=True
        )
        print_results(list(results), list(scores))
        print_cost(design, *learned)


if __name__ == "__main__":
    main()
