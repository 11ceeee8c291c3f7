"""Run the filter on block means, live or over a history."""

from math import log, sqrt
from statistics import median

from msgspec import Struct

from inference.profile.traits import DomeTraits, Profile
from inference.seeking.belief import Belief
from stoveops.process.site import Site

BLOCK_SECONDS = 9.0  # short against any dome's lag, and long enough to average a few samples
PAST_BLOCKS = 7  # covers the longest delay
LEAST_DOME_NOISE = 0.15  # °C
MODEL_NOISE = 0.1  # °C
# In an upset the misses grow. The filter then allows for more change, and spares its traits.
UNREST_WEIGHT = 0.15  # of each miss
CALM = 1.5  # the unrest that chance alone often gives
MOST_SURPRISE = 5.0**2

# A blast-furnace gas in an ordinary stove. One point of CO is about 27 °C and 4% of the ratio.
TYPICAL_SEEN, TYPICAL_HEAT, TYPICAL_WIDTH, TYPICAL_GAS_SPREAD = 0.45, 7.0, 2.5, 4.0
REHEARSED_DOUBT = 0.4  # of how far plants differ


class Block(Struct):
    """One burning stove's means."""

    ratio: float  # % over the usual one
    dome: float
    count: int


class Estimate(Struct, array_like=True):
    belief: bytes = b""
    time: float = 0.0
    past: dict[int, list[float]] = {}  # each followed stove's recent ratios, newest first
    unrest: float = 1.0  # recent misses squared, over what was expected
    best: list[tuple[float, float]] = []  # each stove's best ratio and its deviation, in %


def typical_traits(profile: Profile) -> DomeTraits:
    stoves = profile.stoves.values()
    lag = median(own.dome_lag for own in stoves)
    delay = median(own.dome_dead_time for own in stoves)
    return DomeTraits(TYPICAL_SEEN, lag, delay, TYPICAL_HEAT, TYPICAL_WIDTH, TYPICAL_GAS_SPREAD)


class Estimator:
    """Stoves are numbered as in the site file."""

    def __init__(self, site: Site, profile: Profile, traits: DomeTraits, doubt: float) -> None:
        self.traits, self.doubt, self.gap_seconds = traits, doubt, site.gap_seconds
        domes = [profile.stoves[name].signals.get("dome_temp") for name in site.battery.stoves]
        self.noises = [max(dome.noise if dome else 0.0, LEAST_DOME_NOISE) ** 2 for dome in domes]

    def unpack(self, estimate: Estimate) -> Belief:
        return Belief(len(self.noises), self.traits, self.doubt, estimate.belief)

    def update(self, estimate: Estimate, now: float, blocks: dict[int, Block]) -> float:
        """Take in the blocks that end `now`. Gives their cost: lower was better foreseen."""
        seconds, estimate.time = now - estimate.time, now
        earlier = estimate.past if seconds <= self.gap_seconds else {}
        estimate.past = {
            stove: [block.ratio, *earlier.get(stove, ())][:PAST_BLOCKS]
            for stove, block in blocks.items()
        }
        # The mean of a lagged signal answers the mean of its input half a block late.
        late = max(self.traits.delay / seconds + 0.5, 0.0)
        felt = {s: _delayed(past, late) for s, past in estimate.past.items() if len(past) > 1}
        belief, unrest, cost = self.unpack(estimate), max(estimate.unrest / CALM, 1.0), 0.0
        if estimate.belief:
            belief.predict(seconds, felt, unrest)
        for stove, block in blocks.items():
            noise = self.noises[stove] / block.count + MODEL_NOISE**2
            if stove not in felt:
                belief.begin(stove, block.dome, noise)
                continue
            miss, expected = belief.correct(stove, block.dome, noise)
            surprise = min(miss * miss / expected, MOST_SURPRISE)
            estimate.unrest += UNREST_WEIGHT * (surprise * sqrt(unrest) - estimate.unrest)
            cost += surprise + log(expected)
        belief.keep_plausible(self.doubt)
        bests = map(belief.best, range(len(self.noises)))
        estimate.best = [(best, sqrt(variance)) for best, variance in bests]
        estimate.belief = belief.packed()
        return cost


def _delayed(past: list[float], blocks: float) -> float:
    newer = int(blocks)
    if newer + 1 >= len(past):
        return past[-1]
    return past[newer] + (blocks - newer) * (past[newer + 1] - past[newer])
