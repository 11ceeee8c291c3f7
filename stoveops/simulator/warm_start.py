"""Bring a stove's bricks to cyclic steady state in milliseconds, by taking long steps."""

from copy import deepcopy
from functools import cache
from itertools import pairwise

import numpy as np

from stoveops.process.combustion import burn
from stoveops.process.signals import Phase
from stoveops.simulator.bricks import LAYERS, Bricks
from stoveops.simulator.design import Design, StoveDesign
from stoveops.simulator.sequence import Sequence

CYCLES = 30
STEP_SECONDS = 150.0
USUAL_EXCESS_AIR = 1.01  # over the best ratio: no controller sits exactly on the peak


def warm_bricks(design: Design, stove: StoveDesign, sequence: Sequence, position: float) -> Bricks:
    """The bricks as they usually are at this position in the cycle."""
    # Batteries that differ only in name share one calculation.
    bricks = deepcopy(steady_bricks(design.with_site(slug="any", name="any"), stove))
    run_cycle(bricks, design, stove, sequence, position)
    bricks.shell_heat = bricks.flue_heat = 0.0
    return bricks


@cache
def steady_bricks(design: Design, stove: StoveDesign, layers: int = LAYERS) -> Bricks:
    """The bricks at the start of a blow, once one cycle is like the last."""
    site = design.site
    sequence = Sequence(site.battery, 0.0, 0.0, float)
    bricks = Bricks(design, stove, layers)
    flame = burn(design.fuel(), 1.0, design.best_ratio)
    bricks.layers = np.linspace(flame.temp, site.limits.waste_gas_max, layers).tolist()
    for _ in range(CYCLES):
        run_cycle(bricks, design, stove, sequence, sequence.cycle)
    return bricks


def run_cycle(
    bricks: Bricks, design: Design, stove: StoveDesign, sequence: Sequence, until: float
) -> None:
    """From the start of a blow, with usual gas and flows."""
    ratio, set_point = design.best_ratio, design.site.battery.blast_set_point
    air_flow = design.gas_flow * ratio * stove.air_valve
    flame = burn(design.fuel(), air_flow / (ratio * USUAL_EXCESS_AIR), air_flow)
    edges = {sequence.blow, sequence.light_off, sequence.shut_off, until}
    times = sorted(edges.union(np.arange(0, until, STEP_SECONDS).tolist()))
    for start, end in pairwise(time for time in times if time <= until):
        if start < sequence.blow:
            bricks.blow(design.blast_flow * bricks.mixer_share(set_point), end - start)
        elif sequence.phase_at(start) is Phase.ON_GAS:
            bricks.fire(flame, end - start)
        else:
            bricks.rest(end - start)
