"""The paper's setting: one stove's log, and that stove in closed loop."""

import numpy as np

from inference.policy.card import WINDOW
from inference.policy.inputs import PAPER_SIGNALS
from inference.policy.runtime import Policy
from stoveops.process.advice import Valves
from stoveops.process.history import History
from stoveops.process.signals import Phase, Sample
from stoveops.process.trial import Decide, Score, Truth, run_trial
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import record_history

DESIGN = DEMO.with_dome_out_of_reach()  # a 1,750 m³ furnace with three stoves, like the paper's
SITE = DESIGN.site
STOVE = SITE.battery.stoves[0]
CYCLES = 27
LOG_SEED, LOG_HOURS = 1, 90
TRIAL_SEED, TRIAL_HOURS = 101, 36


def record_log() -> History:
    log = record_history(DESIGN, LOG_SEED, LOG_HOURS)[STOVE]
    burns = log.runs(Phase.ON_GAS, SITE.gap_seconds)[1:]  # the first may be cut short
    return {STOVE: log.between(burns[0].time[0], burns[CYCLES].time[0])}


class OneStove(SimulatedBattery):
    """Shows and scores only the logged stove. The others burn at their presets."""

    def step(self) -> Sample:
        sample = super().step()
        return Sample(sample.time, [r for r in sample.readings if r.stove == STOVE])

    def truth(self) -> Truth:
        return Truth({name: f for name, f in super().truth().firing.items() if name == STOVE})


def closed_loop(decide: Decide) -> Score:
    return run_trial(OneStove(DESIGN, TRIAL_SEED), decide, TRIAL_HOURS)


def bare_network(policy: Policy) -> Decide:
    """The paper's controller: the network's choice goes to the valve, with no envelope or guard."""
    records: list[list[float]] = []

    def decide(sample: Sample) -> dict[str, Valves]:
        [reading] = sample.readings
        record = [getattr(reading, signal) for signal in PAPER_SIGNALS]
        if reading.phase is not Phase.ON_GAS or None in record:
            records.clear()
            return {}
        records.append(record)
        if len(records) * SITE.battery.sample_seconds <= SITE.limits.light_off_seconds:
            return {}
        step = policy.judge(records[-WINDOW:]).action.direction * policy.card.valve_step
        position = float(np.clip(reading.gas_valve + step, *SITE.limits.gas_valve))
        return {STOVE: Valves(position)} if step else {}

    return decide
