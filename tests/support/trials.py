"""Made-up trials, with all that misleads a naive comparison: drift, blast flow and stored heat."""

import math
import random

import msgspec

from stoveops.pacing.proof.blocks import BlockResult, Output, TrialCycle, wash_out
from stoveops.pacing.proof.design import TrialDesign, candidate_is_next

DESIGN = TrialDesign("expert", "optimizer", washout=2, measured=3, pairs=15)
STOVES = ("S1", "S2")
CYCLE_MS, START_MS = 3 * 3_600_000, 1_767_225_600_000
GAS_PER_HEAT = 360.0


def made_up_blocks(
    seed, saving=0.0, *, design=DESIGN, windfall=0.0, cooling=0.0, cooler=0.0, flow_bias=0.0
):
    """What the candidate does: it saves `saving`, and also `windfall` in each block's first cycles.

    Its waste gas falls by `cooling` % of its swing a cycle, and its blast is `cooler`. It happens
    to get `flow_bias` more blast, which takes less gas for each unit of heat.
    """
    luck, order, blocks, wander, count = random.Random(seed), [], [], 0.0, 0
    for number in range(1, 2 * design.pairs + 1):
        order.append(candidate := candidate_is_next(order, lambda: luck.random() < 0.5))
        flow, cycles = luck.gauss(candidate * flow_bias, 0.03), []
        for age in range(design.cycles):
            wander, count = 0.9 * wander + luck.gauss(0, 0.005), count + 1
            level = wander + 0.0002 * count - 0.7 * flow
            share = 1 - candidate * (saving + windfall * (age < 2))
            for stove in STOVES:
                heat, temp = 280 * math.exp(flow), luck.gauss(1170 - candidate * cooler, 0.5)
                gas = GAS_PER_HEAT * heat * share * math.exp(level + luck.gauss(0, 0.01))
                waste_gas = luck.gauss(350 - candidate * cooling * age, 1)
                output = Output(gas, heat, 700 * heat, 3600, 3600 * temp, 0, waste_gas, 100)
                cycles.append(TrialCycle(stove, START_MS + count * CYCLE_MS, output))
        blocks.append(BlockResult(number, candidate, STOVES, wash_out(cycles, design.washout)))
    return blocks


def store_trial(battery, blocks, design=DESIGN):
    trial = battery.trials.create(
        design_json=msgspec.to_builtins(design),
        started_ms=START_MS,
        started_by="supervisor",
        ended_ms=blocks[-1].cycles[-1].start_ms + 1,
        settled=True,
    )
    for block in blocks:
        trial.blocks.create(
            number=block.number,
            candidate=block.candidate,
            start_ms=block.cycles[0].start_ms,
            end_ms=block.cycles[-1].start_ms + 1,
            stoves=block.stoves,
            site_stamp=0,
            cycles=msgspec.msgpack.encode(block.cycles),
        )
    return trial
