"""Learn how a plant's domes answer the ratio by running the estimator over its history."""

from collections import defaultdict
from functools import cache

import numpy as np
from msgspec.structs import replace

from inference.profile.curves import through_backlash
from inference.profile.statistics import block_means
from inference.profile.traits import DomeTraits, Profile, StoveProfile
from inference.seeking.estimator import BLOCK_SECONDS, Block, Estimate, Estimator, typical_traits
from stoveops.process.history import History, StoveHistory
from stoveops.process.phases import VALVE_OPEN
from stoveops.process.signals import Phase
from stoveops.process.site import Site

Record = list[tuple[float, dict[int, Block]]]

SHUTTING_SECONDS = 60.0  # some plants still say on_gas while the valves shut
LEAST_BLOCKS, TRIAL_BLOCKS, MOST_BLOCKS = 800, 2400, 9600  # two hours, six hours and a day
OPEN_MIND = 1.5  # wide enough to find a gas whose strength does not show in the dome's level
DELAY_STEP = 3.0  # s
DELAY_RANGE = (-3.0, 45.0)  # below zero where a position already acts on the sample that shows it
GAS_SPREAD_TRIALS = (2.5, 6.0)  # beside the typical one


def rehearse(site: Site, profile: Profile, history: History) -> Profile:
    """The profile with its `dome` filled in, or as it was if the history is too short.

    The filter learns most traits as it runs. The delay and the gas's spread are searched for.
    """
    record = _record(site, profile, history)[-MOST_BLOCKS:]
    if len(record) < LEAST_BLOCKS:
        return profile

    @cache
    def cost(start: DomeTraits) -> float:
        return _run(Estimator(site, profile, start, OPEN_MIND), record[-TRIAL_BLOCKS:])[0]

    start, before = typical_traits(profile), None
    while start != before:
        delays = (start.delay, start.delay - DELAY_STEP, start.delay + DELAY_STEP)
        trials = [replace(start, delay=d) for d in delays if DELAY_RANGE[0] <= d <= DELAY_RANGE[1]]
        start, before = min(trials, key=cost, default=start), start
    start = min(start, *(replace(start, gas_spread=s) for s in GAS_SPREAD_TRIALS), key=cost)
    return replace(profile, dome=_run(Estimator(site, profile, start, OPEN_MIND), record)[1])


def _run(estimator: Estimator, record: Record) -> tuple[float, DomeTraits]:
    estimate = Estimate()
    cost = sum(estimator.update(estimate, time, blocks) for time, blocks in record)
    return cost, estimator.unpack(estimate).traits()


def _record(site: Site, profile: Profile, history: History) -> Record:
    period = site.battery.sample_seconds
    seconds = period * max(round(BLOCK_SECONDS / period), 1)
    record: dict[float, dict[int, Block]] = defaultdict(dict)
    for stove, name in enumerate(site.battery.stoves):
        burns = history[name].runs(Phase.ON_GAS, site.gap_seconds) if name in history else []
        for burn in burns:
            lit, out = (
                burn.time[0] + site.limits.light_off_seconds,
                burn.time[-1] - SHUTTING_SECONDS,
            )
            for time, block in _blocks(profile.stoves[name], burn.between(lit, out), seconds):
                record[time][stove] = block
    return sorted(record.items())


def _blocks(own: StoveProfile, burn: StoveHistory, seconds: float) -> list[tuple[float, Block]]:
    air = own.air.flows(
        through_backlash(burn["air_valve"], own.air_valve.backlash), burn["air_pressure"]
    )
    gas = own.gas.flows(
        through_backlash(burn["gas_valve"], own.gas_valve.backlash), burn["gas_pressure"]
    )
    ratio = 100 * np.log(air / gas / own.usual_ratio)
    good = np.isfinite(ratio + burn["dome_temp"]) & (burn["gas_valve"] > VALVE_OPEN)
    if not good.any():
        return []
    time = burn.time[good]
    slots, counts = np.unique(time // seconds, return_counts=True)
    ratios, domes = block_means(time, seconds, ratio[good], burn["dome_temp"][good])
    columns = (column.tolist() for column in (slots * seconds, ratios, domes, counts))
    return [(start, Block(*means)) for start, *means in zip(*columns, strict=True)]
