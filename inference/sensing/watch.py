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
# A lively signal keeps turning back by more than its last digit, so it cannot rest for long.
LIVELY_RESOLUTIONS, LIVELY_SHARE = 1.5, 0.2
LIVELY_STILL_SECONDS, LIVELY_STILL_SAMPLES = 45.0, 15
# One whose noise spans many digits hardly ever repeats itself, and is called frozen sooner.
FINE_RESOLUTIONS, FINE_STILL_SHARE = 20.0, 1 / 3
STILL_MARGIN = 4.0  # times the longest healthy rest
SMOOTH_STILL_MARGIN = 20.0  # a smooth signal rests for as long as the process does


@dataclass(frozen=True, slots=True)
class Rules:
    """What is normal for a kind of signal."""

    least_spike: float  # in its unit
    sample_seconds: float = 1.0
    fastest: float = inf  # unit a second; a jump faster than this is false at once
    smooth_still_seconds: float = inf  # that it may rest when it is too smooth to be lively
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
    liveliness: float = 0.0  # share of changes that turn back by more than one digit
    unseen: float = 0.0  # seconds since `last` for which it has been missing
    away: float = 0.0  # seconds since it jumped from `last`

    def lose_track(self) -> None:
        """The next value is not to be compared with the last."""
        self.last, self.change, self.away = None, 0.0, 0.0


def watch_signal(
    watch: Watch, rules: Rules, value: float, seconds: float, steady: bool = True
) -> Fault | None:
    """Judge one value, `seconds` after the last. Unless `steady`, it may change at any speed."""
    last = watch.last
    if last is None:
        watch.last, watch.still, watch.unseen = value, 0.0, 0.0
        return None
    change = value - last
    if not change:
        watch.away = watch.unseen = 0.0
        if value < rules.resting_below:
            return None
        watch.still += seconds
        return Fault.FROZEN if watch.still > _still_limit(watch, rules) else None
    size, fault = abs(change), None
    if size > rules.least_spike and size > SPIKE_STEPS * watch.step:
        if steady and _is_too_fast(watch, rules, size, seconds):
            watch.away += seconds
            return Fault.JUMPED if watch.away > JUMP_SAMPLES * seconds else Fault.SPIKING
        if abs(change + watch.change) < RETURN_SHARE * size and watch.changes >= LEAST_CHANGES:
            fault, change = Fault.SPIKING, 0.0
        size = min(size, 2 * watch.step) or size  # one jump says little about noise
    if watch.still:
        if watch.longest_still < watch.still <= _still_limit(watch, rules):
            watch.longest_still = watch.still
        watch.still = 0.0
    if watch.changes < NOISE_MEMORY:
        watch.changes += 1
    if size < watch.resolution or not watch.resolution:
        watch.resolution = size
    lively = change * watch.change < 0 and size > LIVELY_RESOLUTIONS * watch.resolution
    watch.liveliness += (lively - watch.liveliness) / watch.changes
    watch.step += (size - watch.step) / watch.changes
    watch.last, watch.change, watch.away, watch.unseen = value, change, 0.0, 0.0
    return fault


def _is_too_fast(watch: Watch, rules: Rules, size: float, seconds: float) -> bool:
    elapsed = seconds + watch.still + watch.unseen
    possible = rules.least_spike + rules.fastest * elapsed + 2 * abs(watch.change)
    return size > possible and watch.away < JUMP_ACCEPTED_SECONDS


def _still_limit(watch: Watch, rules: Rules) -> float:
    known = rules.known_still_seconds
    least = max(LIVELY_STILL_SECONDS, LIVELY_STILL_SAMPLES * rules.sample_seconds)
    if watch.step > FINE_RESOLUTIONS * watch.resolution:
        least *= FINE_STILL_SHARE
    least = max(least, STILL_MARGIN * max(watch.longest_still, known))
    if watch.changes >= LEAST_CHANGES and watch.liveliness > LIVELY_SHARE:
        return least
    return max(least, SMOOTH_STILL_MARGIN * known if known else rules.smooth_still_seconds)
