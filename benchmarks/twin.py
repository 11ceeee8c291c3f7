"""Is a twin like its plant? All figures are simulated.

For a named design: fit a twin to four days of its history, and run the same controllers on both.
For a history file, whose plant cannot be run: compare its logs with the twin's under the reference
expert, which makes sense only if a similar expert drove the plant.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.stats import kendalltau

from inference.profile import Profile, fit_profile
from inference.twin import Twin, TwinBattery, fit_twin
from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.trial import decider
from stoveops.historian.reader import read_export
from stoveops.process.history import History, StoveHistory, history_from_samples
from stoveops.process.signals import Phase, Sample
from stoveops.process.site import Site, parse_site
from stoveops.process.trial import Decide, Plant, run_trial
from stoveops.simulator.baselines import ReferenceExpert, never_move
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.recording import record_history

HISTORY_HOURS = 96
HISTORY_SEED, TRIAL_SEED = 100, 200
SETTLED = slice(200, -20)  # of a burn's readings


def fit(name: str, site: Site, history: History) -> Twin:
    profile = fit_profile(site, history)
    began = time.process_time()
    twin = fit_twin(site, profile, history)
    quality = twin.quality
    print(
        f"\n{name}: fitted in {time.process_time() - began:.1f} s of CPU; "
        f"{quality.grade}, explains {quality.explained:.0%}"
    )
    return twin


def reference(site: Site, profile: Profile, misled: float = 1.0) -> Decide:
    ratios = {name: misled * stove.usual_ratio for name, stove in profile.stoves.items()}
    return ReferenceExpert(site, ratios)


def controllers(site: Site, profile: Profile) -> dict[str, Callable[[], Decide]]:
    def ours(name: str) -> Decide:
        return decider(Setup(site, profile), Orders(main=name, failover=False))

    return {
        "never move": lambda: never_move,
        "reference, 12% rich": lambda: reference(site, profile, 0.88),
        "reference": lambda: reference(site, profile),
        "expert": lambda: ours("expert"),
        "optimizer": lambda: ours("optimizer"),
    }


def rank(name: str, hours: float) -> None:
    design = DESIGNS[name].with_dome_out_of_reach()
    twin = fit(name, design.site, record_history(design, HISTORY_SEED, HISTORY_HOURS))
    print(f"{'flame loss, °C':24}{'plant':>8}{'twin':>8}")
    losses = []
    for label, make in controllers(design.site, twin.profile).items():
        plants = SimulatedBattery(design, TRIAL_SEED), TwinBattery(twin, TRIAL_SEED)
        losses.append([run_trial(plant, make(), hours).flame_loss for plant in plants])
        print("{:24}{:8.1f}{:8.1f}".format(label, *losses[-1]), flush=True)
    agreement = kendalltau(*np.transpose(losses)).statistic
    print(f"Rank agreement (Kendall; 1 is the same order): {agreement:.2f}")


def load(path: Path, site: Site) -> History:
    with path.open("rb") as file, read_export(file, site) as export:
        windows = list(export.windows)
    return {
        stove: StoveHistory.from_table(
            np.vstack([np.column_stack([r.time / 1000, r.phase, r.values]) for r in parts])
        )
        for stove in site.battery.stoves
        if (parts := [window[stove] for window in windows if stove in window])
    }


def logs(plant: Plant, decide: Decide, hours: float) -> History:
    samples = []

    def logging(sample: Sample) -> dict:
        samples.append(sample)
        return dict(decide(sample))

    run_trial(plant, logging, hours)
    return history_from_samples(samples)


def statistics(history: History) -> dict[str, float]:
    runs = [run for stove in history.values() for run in stove.runs(Phase.ON_GAS, 60)]
    burns = [burn for run in runs if len(burn := run.rows(SETTLED)) > 100]

    def over_burns(value: Callable[[StoveHistory], np.ndarray]) -> np.ndarray:
        return np.concatenate([value(burn) for burn in burns])

    ratio = over_burns(lambda burn: burn["air_flow"] / burn["gas_flow"])
    return {
        "dome mean, °C": over_burns(lambda burn: burn["dome_temp"]).mean(),
        "dome spread, °C": over_burns(lambda burn: burn["dome_temp"]).std(),
        "dome move in 40 samples": over_burns(lambda b: np.diff(b["dome_temp"][::40])).std(),
        "waste gas at the end, °C": np.median([burn["waste_gas_temp"][-1] for burn in burns]),
        "gas pressure spread, kPa": over_burns(lambda burn: burn["gas_pressure"]).std(),
        "ratio mean": ratio.mean(),
        "ratio spread, %": 100 * ratio.std() / ratio.mean(),
        "gas travel a sample, %": over_burns(lambda b: np.abs(np.diff(b["gas_valve"]))).mean(),
    }


def compare(site_file: Path, history_file: Path, hours: float) -> None:
    site = parse_site(site_file.read_text(encoding="utf-8"))
    history = load(history_file, site)
    twin = fit(site.battery.slug, site, history)
    imitated = statistics(logs(TwinBattery(twin, TRIAL_SEED), reference(site, twin.profile), hours))
    print(f"{'':28}{'history':>10}{'twin':>10}")
    for label, real in statistics(history).items():
        print(f"{label:28}{real:10.4g}{imitated[label]:10.4g}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=["pair", "worn"])
    parser.add_argument("--hours", type=float, default=8)
    parser.add_argument("--history", nargs=2, type=Path, metavar=("SITE.toml", "HISTORY.csv"))
    arguments = parser.parse_args()
    if arguments.history:
        compare(*arguments.history, arguments.hours)
    else:
        for design_name in arguments.designs:
            rank(design_name, arguments.hours)
