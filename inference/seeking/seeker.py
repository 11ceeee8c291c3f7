"""Feed the filter, and probe so that it has something to learn from."""

from math import exp, log, sqrt

from msgspec import Struct

from inference.profile import Profile
from inference.seeking.belief import Belief
from stoveops.process.advice import Burner, Peak
from stoveops.process.site import Site

PROBERS = ("optimizer", "rl")
BLOCK_SECONDS = 9.0
LEAST_DOME_NOISE = 0.15
MODEL_NOISE = 0.1
PROBE_PER_SPREAD = 1.0
PROBE_RANGE = (0.6, 2.0)
PROBE_LAGS = 1.2
DELAY = 0.5
DEAD = 9
PAST_BLOCKS = 6


class Track(Struct, array_like=True):
    """One burning stove. Ratios are in % of its usual one."""

    ratios: float = 0.0  # summed over this block
    domes: float = 0.0
    count: int = 0
    past: list[float] = []  # the mean ratio of recent blocks, newest first


class SeekerMemory(Struct):
    belief: bytes = b""
    block_began: float = 0.0
    tracks: dict[str, Track] = {}
    best: list[tuple[float, float]] = []  # each stove's best ratio and its deviation, in %


class Seeker:
    def __init__(self, site: Site, profile: Profile) -> None:
        self.stoves = {name: index for index, name in enumerate(site.battery.stoves)}
        self.profiles = profile.stoves
        self.gap_seconds = site.gap_seconds
        period = site.battery.sample_seconds
        self.block_seconds = BLOCK_SECONDS - period / 2
        self.probe_seconds = PROBE_LAGS * 40

    def update(self, memory: SeekerMemory, now: float, burners: dict[str, Burner]) -> None:
        """Learn from this sample, and set the `peak` of each burner that has soft flows."""
        settled = {name: burner for name, burner in burners.items() if burner.seconds}
        for name, burner in settled.items():
            dome, air, gas = burner.reading.dome_temp, burner.soft_air_flow, burner.soft_gas_flow
            if dome is not None and air and gas:
                track = memory.tracks.get(name) or memory.tracks.setdefault(name, Track())
                track.ratios += 100 * log(air / gas / burner.usual_ratio)
                track.domes += dome
                track.count += 1
        if now - memory.block_began >= self.block_seconds:
            self._close_block(memory, now)
        side = 1 if now // self.probe_seconds % 2 else -1
        for name, burner in sorted(settled.items()):
            if burner.soft_air_flow and burner.soft_gas_flow:
                best, spread = memory.best[self.stoves[name]]
                probe = 0.0
                if burner.steered_by in PROBERS:
                    side = -side
                    probe = side * min(
                        max(PROBE_PER_SPREAD * spread, PROBE_RANGE[0]), PROBE_RANGE[1]
                    )
                ratio = burner.usual_ratio * exp(best / 100)
                burner.peak = Peak(ratio, ratio * exp(probe / 100), spread / 100)

    def _close_block(self, memory: SeekerMemory, now: float) -> None:
        seconds, memory.block_began = now - memory.block_began, now
        belief = Belief(len(self.stoves), memory.belief)
        memory.tracks = {name: track for name, track in memory.tracks.items() if track.count}
        firing, domes = {}, {}
        for name, track in memory.tracks.items():
            own, index = self.profiles[name], self.stoves[name]
            traits = own.signals.get("dome_temp")
            noise = max(traits.noise if traits else 0.0, LEAST_DOME_NOISE) ** 2 / track.count
            domes[index] = (track.domes / track.count, noise + MODEL_NOISE**2)
            earlier = track.past if seconds <= self.gap_seconds else []
            track.past = [track.ratios / track.count, *earlier[: PAST_BLOCKS - 1]]
            track.ratios, track.domes, track.count = 0.0, 0.0, 0
            if earlier:
                firing[index] = (_delayed(track.past, DEAD / seconds + DELAY), 35.0)
        belief.predict(seconds if memory.belief else 0.0, firing)
        for index, (dome, noise) in domes.items():
            if index in firing:
                belief.correct(index, dome, noise)
            else:
                belief.begin(index, dome, noise)
        memory.best = [
            (best, sqrt(doubt)) for best, doubt in map(belief.best, self.stoves.values())
        ]
        memory.belief = belief.packed()


def _delayed(past: list[float], blocks: float) -> float:
    blocks = min(max(blocks, 0), len(past) - 1.001)
    newer, share = int(blocks), blocks % 1
    return past[newer] + share * (past[newer + 1] - past[newer])
