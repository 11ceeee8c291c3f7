"""One inference beside the training framework's eager call, and the cost of training."""

import resource
import time
import timeit
from collections.abc import Callable

import numpy as np

from inference.controllers.rl import RLController, RLMemory
from inference.policy.card import WINDOW
from inference.policy.inputs import PAPER_SIGNALS
from inference.policy.runtime import INPUT, session
from inference.training.learner import ROUND
from inference.training.paper import PaperTraining
from inference.training.settings import Settings
from stoveops.process.advice import Burner
from stoveops.process.signals import Phase, Reading
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import record_history

PAPER_MICROSECONDS = 4_850
LOG_HOURS = 28  # about the paper's 27 cycles, over three stoves
TIMED_STEPS = 10_000


def microseconds(call: Callable[[], object], number: int) -> float:
    call()
    return 1e6 * min(timeit.repeat(call, timer=time.process_time, number=number)) / number


def time_training(training: PaperTraining) -> None:
    training.advance(ROUND)  # compiles
    started = time.process_time()
    training.advance(TIMED_STEPS)
    rate, steps = TIMED_STEPS / (time.process_time() - started), Settings().steps
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"Training Attention-MLP: {rate:,.0f} steps/s of CPU, peak memory {gigabytes:.2f} GB")
    print(f"  so {steps:,} steps take {steps / rate / 60:.1f} minutes on one core")


def time_inference(training: PaperTraining) -> None:
    policy, network = training.policy(), training.learner.network
    records = training.logs.test[0].records[-WINDOW:].tolist()
    window, runtime = np.float32([records]), session(policy.onnx)
    reading = Reading("S1", Phase.ON_GAS, **dict(zip(PAPER_SIGNALS, records[-1], strict=True)))
    burners = {"S1": Burner(reading, (), 900.0, True, None, None, "rl")}
    controller, memory = RLController(DEMO.site, policy), RLMemory()
    clock = iter(range(1_000, 10**9, 3))

    def eager() -> list[float]:
        return network(training.scaling(np.float32([records])))[0].tolist()

    ours, baseline = microseconds(lambda: policy.judge(records), 2_000), microseconds(eager, 50)
    rows = {
        "onnxruntime, from raw records to Q-values and attention": ours,
        "  of which the session's call": microseconds(
            lambda: runtime.run(None, {INPUT: window}), 2_000
        ),
        "the whole controller: checks, window, network and envelope": microseconds(
            lambda: controller.advise(memory, next(clock), burners), 2_000
        ),
        f"Flax, eager, from raw records to Q-values ({baseline / ours:.0f}x)": baseline,
        "the paper's figure, on its own machine": PAPER_MICROSECONDS,
    }
    print("One Attention-MLP inference, CPU time:")
    for label, figure in rows.items():
        print(f"  {label:62}{figure:7,.0f} µs")


def main() -> None:
    training = PaperTraining(DEMO.site, record_history(DEMO, 1, LOG_HOURS), Settings())
    time_training(training)
    time_inference(training)


if __name__ == "__main__":
    main()
