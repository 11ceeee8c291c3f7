"""The rl policy in closed loop with no flow meters, and what its network adds (an ablation).

Each simulated plant is known only through its history. Training takes about a minute a plant.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import msgspec

from inference.controllers.rl import RLController
from inference.policy.card import Action
from inference.policy.inputs import TwinRecord
from inference.policy.runtime import Policy, Verdict
from inference.profile import Profile, fit_profile
from inference.seeking import rehearse
from inference.training.teacher import DEADBAND, LEAST_DEADBAND
from inference.training.train import train_policy
from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.trial import decider
from stoveops.process.advice import Valves
from stoveops.process.signals import Sample
from stoveops.process.site import Site
from stoveops.process.trial import SETTLING_SECONDS, Score, run_trial
from stoveops.simulator.battery import START, SimulatedBattery
from stoveops.simulator.design import Design
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.faults import Fault, FaultKind
from stoveops.simulator.recording import record_history, reference_expert

HISTORY_SEED, HISTORY_HOURS = 1, 96
CAP_DEPTH = 25.0  # °C by which the lowered dome target lies under the expert's mean dome


class AlwaysHold(Policy):
    """Leaves everything to the envelope."""

    def judge(self, records: Sequence[Sequence[float]]) -> Verdict:
        return Verdict([0, 1, 0], None)


class DeadbandRule(Policy):
    """A plain rule on the network's own inputs: step toward the aim, or down when over target."""

    RECORDS = 3  # that it averages the ratio over
    DOME_BAND = 2.0  # °C

    def judge(self, records: Sequence[Sequence[float]]) -> Verdict:
        recent = [TwinRecord(*record) for record in records[-self.RECORDS :]]
        now, total, moved_since = recent[-1], 0.0, 0.0
        for record in reversed(recent):  # each as it would read at today's valve and probe
            total += record.lean_of_aim + record.probe - now.probe - moved_since
            moved_since += record.last_move
        lean, action = total / len(recent), Action.HOLD
        band = max(DEADBAND * now.step, LEAST_DEADBAND)  # the teacher's
        over = 2 * now.over_target - TwinRecord(*records[0]).over_target  # a window from now
        if lean < -band or over > self.DOME_BAND:
            action = Action.DECREASE
        elif lean > band and over < -self.DOME_BAND:
            action = Action.INCREASE
        return Verdict([float(action is each) for each in Action], None)


class NoEnvelope(RLController):
    envelope = staticmethod(lambda *_: None)


def commission(design: Design, folder: Path | None) -> tuple[Profile, Policy]:
    site, history = design.site, record_history(design, HISTORY_SEED, HISTORY_HOURS)
    profile = rehearse(site, fit_profile(site, history), history)
    stored = folder / f"{site.battery.slug}.msgpack" if folder else None
    if stored and stored.exists():
        return profile, msgspec.msgpack.decode(stored.read_bytes(), type=Policy)
    started = time.process_time()
    policy = train_policy(site, profile, history)
    print(f"\nTrained for {site.battery.slug} in {time.process_time() - started:.0f} s of CPU.")
    if stored:
        stored.parent.mkdir(parents=True, exist_ok=True)
        stored.write_bytes(msgspec.msgpack.encode(policy))
    return profile, policy


def contenders(site: Site, profile: Profile, policy: Policy) -> dict[str, tuple[Setup, str]]:
    parts = policy.card, policy.onnx
    variants = {
        "rl": RLController(site, policy),
        "rl without its envelope": NoEnvelope(site, policy),
        "a rule in the network's place": RLController(site, DeadbandRule(*parts)),
        "the envelope alone": RLController(site, AlwaysHold(*parts)),
    }
    plain = Setup(site, profile)
    return {"expert, metered": (plain, "expert"), "optimizer": (plain, "optimizer")} | {
        label: (Setup(site, profile, [rl]), "rl") for label, rl in variants.items()
    }


def trial(design: Design, setup: Setup, main: str, seed: int, hours: float) -> tuple[Score, float]:
    """The score, and the dome's mean distance from its target in settled burns."""
    battery, misses = SimulatedBattery(design, seed), []
    if not setup.controllers[main].needs_flow_meters:
        battery.inject(Fault(FaultKind.NO_FLOW_METERS))
    decide = decider(setup, Orders(main=main, failover=False))

    def watch(sample: Sample) -> dict[str, Valves]:
        since_start = (sample.time - START).total_seconds()
        misses.extend(
            abs(firing.dome_temp - design.site.limits.dome_target)
            for firing in battery.truth().firing.values()
            if SETTLING_SECONDS < firing.burn_seconds < since_start
        )
        return decide(sample)

    return run_trial(battery, watch, hours), mean(misses)


def show(label: str, degrees: float, score: Score) -> None:
    print(
        f"  {label:30}{degrees:5.1f} °C  unburnt {score.unburnt:4.2f}%  "
        f"travel {score.valve_travel:4.0f}%/h  limits broken {sum(score.breaches.values())}",
        flush=True,
    )


def compare(name: str, seed: int, hours: float, folder: Path | None) -> None:
    design = DESIGNS[name].with_dome_out_of_reach()
    profile, policy = commission(design, folder)
    print(f"\n{name}, dome target out of reach: flame loss")
    reference = run_trial(SimulatedBattery(design, seed), reference_expert(design), hours)
    show("reference expert, metered", reference.flame_loss, reference)
    for label, (setup, main) in contenders(design.site, profile, policy).items():
        score, _ = trial(design, setup, main, seed, hours)
        show(label, score.flame_loss, score)
    design = DESIGNS[name].with_site(dome_target=round(reference.dome_mean - CAP_DEPTH))
    print(f"{name}, dome target lowered to {design.site.limits.dome_target:g} °C: distance from it")
    for label, (setup, main) in contenders(design.site, profile, policy).items():
        score, miss = trial(design, setup, main, seed, hours)
        show(label, miss, score)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.policy", description=__doc__)
    parser.add_argument("--plants", nargs="+", choices=DESIGNS, default=["demo"])
    parser.add_argument("--seed", type=int, default=201)
    parser.add_argument("--hours", type=float, default=4)
    parser.add_argument("--models", type=Path, help="a folder that keeps the trained policies")
    options = parser.parse_args()
    print(f"Simulated: {options.hours:g} h a trial, seed {options.seed}.")
    for name in options.plants:
        compare(name, options.seed, options.hours, options.models)


if __name__ == "__main__":
    main()
