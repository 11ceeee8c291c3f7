"""What it costs a stove to run on a model transferred from its neighbours.

Each plant is commissioned twice, with and without its first stove's history. That stove's flame
loss is then measured on the simulator, with no flow meters and the dome target out of reach.
"""

import argparse
import time
from statistics import fmean

from inference.controllers.rl import RLController
from inference.policy.runtime import Policy
from stoveops.commissioning.pipeline import Commissioned, Effort, commission
from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.trial import decider
from stoveops.process.site import Site
from stoveops.process.trial import Decide, Truth, run_trial
from stoveops.simulator.baselines import never_move
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.design import Design
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.faults import Fault, FaultKind
from stoveops.simulator.recording import record_history, reference_expert

HISTORY_SEED, HISTORY_HOURS = 1, 24
TRIAL_SEEDS, TRIAL_HOURS = (100, 101), 6


class FirstStoveScored(SimulatedBattery):
    def truth(self) -> Truth:
        first = self.site.battery.stoves[0]
        return Truth({name: f for name, f in super().truth().firing.items() if name == first})


def flame_loss(design: Design, deciders: list[Decide], metered: bool = False) -> float:
    losses = []
    for seed, decide in zip(TRIAL_SEEDS, deciders, strict=True):
        plant = FirstStoveScored(design, seed)
        if not metered:
            plant.inject(Fault(FaultKind.NO_FLOW_METERS))
        losses.append(run_trial(plant, decide, TRIAL_HOURS).flame_loss)
    return fmean(losses)


def steering(site: Site, result: Commissioned, controller: str) -> Decide:
    card = result.policy_card
    learned = [RLController(site, Policy(card, result.policy_onnx))] if card else []
    return decider(Setup(site, result.profile, learned), Orders(main=controller, failover=False))


def measure(name: str, with_policy: bool) -> None:
    design = DESIGNS[name].with_dome_out_of_reach()
    history = record_history(DESIGNS[name], HISTORY_SEED, HISTORY_HOURS)
    neighbours = dict([*history.items()][1:])
    effort = Effort(policy=with_policy, runs=1, hours=0.5)  # the twin's scoreboard is not used
    results = [commission(DESIGNS[name].site, known, effort) for known in (history, neighbours)]
    holding = flame_loss(design, [never_move] * len(TRIAL_SEEDS))
    expert = flame_loss(design, [reference_expert(design) for _ in TRIAL_SEEDS], metered=True)
    for controller in ["optimizer", "rl"] if with_policy else ["optimizer"]:
        own, transferred = (
            flame_loss(design, [steering(design.site, result, controller) for _ in TRIAL_SEEDS])
            for result in results
        )
        print(f"{name:9}{controller:11}{own:6.1f}{transferred:13.1f}{expert:16.1f}{holding:12.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=["worn"])
    parser.add_argument("--rl", action="store_true", help="train and measure the policy too")
    options, started = parser.parse_args(), time.process_time()
    print("Simulated flame loss of one stove, °C")
    print(f"{'':20}{'own':>6}{'transferred':>13}{'metered expert':>16}{'never move':>12}")
    for name in options.designs:
        measure(name, options.rl)
    print(f"{time.process_time() - started:.0f} s of CPU")


if __name__ == "__main__":
    main()
