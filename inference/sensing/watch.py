"""Frozen and spiking values, judged from one signal's own behaviour."""

from dataclasses import dataclass
from math import inf

from msgspec import Struct

from inference.sensing.faults import Fault

LEAST_CHANGES = 20  # seen before a signal's noise is known
NOISE_MEMORY = 100  # changes
SPIKE_STEPS = 12.0  # a spike is this many usual steps; real noise has long tails
RETURN_SHARE = 0.35  # a jump that comes back to within this share of itself was a spike
JUMP_SAMPLES = 3  # away for longer than a spike is
JUMP_ACCEPTED_SECONDS = 900.0  # a level that lasts this long is the new truth
# A lively signal's noise spans several of its digits and keeps reversing, so it cannot rest.
LIVELY_RESOLUTIONS, LIVELY_REVERSALS = 1.5, 0.3
LIVELY_STILL_SECONDS, LIVELY_STILL_SAMPLES = 45.0, 15
STILL_MARGIN = 4.0  # times the longest healthy rest


@dataclass(frozen=True, slots=True)
class Rules:
    """What is normal for a kind of signal."""

    least_spike: float  # in its unit
    sample_seconds: float
    fastest: float = inf  # unit a second; a jump faster than this is false at once
    quiet_still_seconds: float = inf  # that it may rest when it is too smooth to be lively
    known_still_seconds: float = 0.0  # the longest healthy rest in history
    resting_below: float = -inf  # an idle line may sit on one value


class Watch(Struct, array_like=True, gc=False):
    last: float | None = None  # the last value believed
    change: float = 0.0  # that led to it
    still: float = 0.0  # seconds for which it has not changed
    longest_still: float = 0.0
    changes: int = 0
    step: float = 0.0  # the mean size of a change
    resolution: float = 0.0  # the smallest
    reversals: float = 0.0  # share of changes that undo the one before
    away: float = 0.0  # seconds since it jumped from `last`


def watch_signal(
    watch: Watch, rules: Rules, value: float, seconds: float, steady: bool = True
) -> Fault | None:
    """Judge one value, `seconds` after the last. Unless `steady`, it may change at any speed."""
    last = watch.last
    if last is None:
        watch.last = value
        return None
    change = value - last
    if not change:
        watch.away = 0.0
        if value < rules.resting_below:
            return None
        watch.still += seconds
        frozen = watch.still > LIVELY_STILL_SECONDS and watch.still > _still_limit(watch, rules)
        return Fault.FROZEN if frozen else None
    size, before = abs(change), watch.change
    fault = None
    if size > rules.least_spike and size > SPIKE_STEPS * watch.step:
        if steady and size > rules.least_spike + rules.fastest * seconds + 2 * abs(before):
            watch.away += seconds
            if watch.away < JUMP_ACCEPTED_SECONDS:
                return Fault.JUMPED if watch.away > JUMP_SAMPLES * seconds else Fault.SPIKING
        elif abs(change + before) < RETURN_SHARE * size and watch.changes >= LEAST_CHANGES:
            fault, change = Fault.SPIKING, 0.0
        size = watch.step or size  # a jump teaches nothing about noise
    if watch.still:
        rested = watch.still
        if rested > watch.longest_still and rested <= _still_limit(watch, rules):
            watch.longest_still = min(rested, rules.quiet_still_seconds)
        watch.still = 0.0
    if watch.changes < NOISE_MEMORY:
        watch.changes += 1
    if size < watch.resolution or not watch.resolution:
        watch.resolution = size
    watch.step += (size - watch.step) / watch.changes
    watch.reversals += ((change * before < 0) - watch.reversals) / watch.changes
    watch.last, watch.change, watch.away = value, change, 0.0
    return fault


def _still_limit(watch: Watch, rules: Rules) -> float:
    healthy = STILL_MARGIN * max(watch.longest_still, rules.known_still_seconds)
    lively = (
        watch.changes >= LEAST_CHANGES
        and watch.step > LIVELY_RESOLUTIONS * watch.resolution
        and watch.reversals > LIVELY_REVERSALS
    )
    if lively or rules.known_still_seconds:
        return max(LIVELY_STILL_SECONDS, LIVELY_STILL_SAMPLES * rules.sample_seconds, healthy)
    return max(rules.quiet_still_seconds, healthy) if watch.changes else inf
