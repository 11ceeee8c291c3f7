"""Train each network in turn, with a checkpoint at every point of its curve."""

import io
import sys
import time
import timeit
from pathlib import Path

import msgspec

from benchmarks.paper import stove
from benchmarks.paper.results import BASELINES, Run, read_run, replace_file
from inference.policy.card import WINDOW, Network
from inference.training.paper import PaperTraining
from inference.training.settings import Settings
from stoveops.process.errors import InputError
from stoveops.process.history import History
from stoveops.simulator.baselines import never_move
from stoveops.simulator.recording import reference_expert

STEPS_PER_POINT = 5_000
TIMED_CALLS = 200


def run_all(folder: Path, seeds: int, steps: int) -> None:
    """Every network finishes one seed before any starts the next."""
    folder.mkdir(parents=True, exist_ok=True)
    log = stove.record_log()
    if not (folder / BASELINES).exists():
        baselines = {
            "Always hold": stove.closed_loop(never_move),
            "The logged expert": stove.closed_loop(reference_expert(stove.DESIGN)),
        }
        replace_file(folder / BASELINES, msgspec.json.encode(baselines))
    for seed in range(seeds):
        for network in Network:
            settings = Settings(network=network, seed=seed, steps=steps)
            finish_run(folder / f"{network}.{seed}.json", log, settings)


def finish_run(path: Path, log: History, settings: Settings) -> None:
    run = read_run(path) if path.exists() else Run(settings)
    if run.settings != settings:
        raise InputError(f"{path} was trained with other settings. Name another folder.")
    if run.score:
        return
    training = PaperTraining(stove.SITE, log, settings)
    _train(path, run, training)
    policy = training.policy()
    records = training.logs.test[0].records[-WINDOW:].tolist()
    timer = timeit.Timer(lambda: policy.judge(records), timer=time.process_time)
    run.inference_ms = 1000 * min(timer.repeat(number=TIMED_CALLS)) / TIMED_CALLS
    run.agreement = policy.card.agreement
    run.score = stove.closed_loop(stove.bare_network(policy))
    replace_file(path.with_suffix(".onnx"), policy.onnx)
    replace_file(path, msgspec.json.encode(run))


def _train(path: Path, run: Run, training: PaperTraining) -> None:
    checkpoint = path.with_suffix(".npz")
    if checkpoint.exists():
        training.resume(io.BytesIO(checkpoint.read_bytes()))
    run.curve = [point for point in run.curve if point[0] <= training.learner.step]
    while training.steps_left:
        started = time.process_time()
        point = training.advance(STEPS_PER_POINT)
        run.training_seconds += time.process_time() - started
        run.curve.append(point)
        replace_file(path, msgspec.json.encode(run))
        training.save(state := io.BytesIO())
        replace_file(checkpoint, state.getvalue())
        print(f"{path.stem}: step {point.step:,}, accuracy {point.accuracy:.2%}", file=sys.stderr)
