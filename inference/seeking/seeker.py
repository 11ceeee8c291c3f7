"""Feed the estimator live, and probe so that it has something to learn from."""

from math import exp, log

from msgspec import Struct, field

from inference.profile import Profile
from inference.seeking.estimator import (
    BLOCK_SECONDS,
    REHEARSED_DOUBT,
    Block,
    Estimate,
    Estimator,
    typical_traits,
)
from stoveops.process.advice import Burner, Peak
from stoveops.process.site import Site

PROBERS = ("optimizer", "rl")
PROBE_PER_SPREAD = 0.7
PROBE_RANGE = (0.4, 2.0)  # % of the ratio. Small, since the gas pressure probes as well.
PROBE_LAGS = 1.2  # each side of a probe lasts this many of the dome's lag and delay
LEAST_PROBE_SAMPLES = 4
LEAN_PER_SPREAD = 0.4  # in doubt err lean, which costs less heat and no unburnt gas


class SeekerMemory(Struct):
    estimate: Estimate = field(default_factory=Estimate)
    sums: dict[int, tuple[float, float, int]] = {}  # of ratios and domes in the block in hand


class Seeker:
    def __init__(self, site: Site, profile: Profile) -> None:
        self.stoves = {name: index for index, name in enumerate(site.battery.stoves)}
        traits = profile.dome or typical_traits(profile)
        self.estimator = Estimator(site, profile, traits, REHEARSED_DOUBT if profile.dome else 1.0)
        self.block_seconds = BLOCK_SECONDS - site.battery.sample_seconds / 2
        least = LEAST_PROBE_SAMPLES * site.battery.sample_seconds
        self.probe_seconds = max(PROBE_LAGS * (traits.lag + traits.delay), least)

    def update(self, memory: SeekerMemory, now: float, burners: dict[str, Burner]) -> None:
        """Learn from this sample, and set the `peak` of each settled burner with soft flows."""
        known = {}
        for name, stove in self.stoves.items():
            burner = burners.get(name)
            if burner and burner.seconds and burner.soft_air_flow and burner.soft_gas_flow:
                known[stove] = burner
                _add(memory, stove, burner, burner.soft_air_flow / burner.soft_gas_flow)
        if now - memory.estimate.time >= self.block_seconds or not memory.estimate.best:
            blocks = {s: Block(r / n, d / n, n) for s, (r, d, n) in memory.sums.items()}
            self.estimator.update(memory.estimate, now, blocks)
            memory.sums = {}
        # Stoves probe in opposite senses: the gas's own changes then cancel between their domes.
        side = 1 if now // self.probe_seconds % 2 else -1
        for stove, burner in known.items():
            best, spread = memory.estimate.best[stove]
            probe = 0.0
            if burner.steered_by in PROBERS:
                side = -side
                probe = side * min(max(PROBE_PER_SPREAD * spread, PROBE_RANGE[0]), PROBE_RANGE[1])
            ratio = burner.usual_ratio * exp((best + LEAN_PER_SPREAD * spread) / 100)
            burner.peak = Peak(ratio, ratio * exp(probe / 100), spread / 100)


def _add(memory: SeekerMemory, stove: int, burner: Burner, ratio: float) -> None:
    if (dome := burner.reading.dome_temp) is not None:
        ratios, domes, count = memory.sums.get(stove, (0.0, 0.0, 0))
        memory.sums[stove] = ratios + 100 * log(ratio / burner.usual_ratio), domes + dome, count + 1
