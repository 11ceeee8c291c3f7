"""Simulated history for the case base's tests, recorded once for all of them."""

from dataclasses import dataclass
from functools import cache

from msgspec.structs import replace

from casebase.blast.describe import describe_blow
from casebase.seeds import Seeds, find_seeds
from stoveops.process.history import History, StoveHistory, history_from_samples
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import COMPACT, DEMO
from stoveops.simulator.recording import drive

HOURS = 72
LEARNED_FROM = 48  # cases; later ones are forecast
DESIGNS = {
    "plain": COMPACT,
    # Set so high that most stoves lose it before their blow ends.
    "mixer": replace(DEMO, site_text=DEMO.site_text.replace("point = 1170", "point = 1210")),
}


@dataclass(frozen=True)
class Recording:
    design: object
    samples: list
    history: History
    seeds: Seeds

    @property
    def site(self):
        return self.design.site

    @property
    def cases(self):
        return [cycle.case for cycle in self.seeds.cycles if not cycle.kept_out]

    def query(self, case, minutes=0, history=None):
        start = case.start_ms / 1000
        until = start + 60 * minutes + 1.5 * self.site.battery.sample_seconds
        return describe_blow(self.site, history or self.history, case.stove, start, until)

    def samples_between(self, first_ms, last_ms):
        return [s for s in self.samples if first_ms <= s.time.timestamp() * 1000 <= last_ms]

    def copy_of_history(self):
        return {
            stove: StoveHistory(r.time, r.phase.copy(), {k: v.copy() for k, v in r.signals.items()})
            for stove, r in self.history.items()
        }


@cache
def recording(name="plain"):
    """A slow scan keeps the tests quick."""
    text = DESIGNS[name].site_text.replace("sample_seconds = 3", "sample_seconds = 10")
    design = replace(DESIGNS[name], site_text=text)
    samples = list(drive(SimulatedBattery(design, seed=7), HOURS))
    history = history_from_samples(samples)
    return Recording(design, samples, history, find_seeds(design.site, history))


def seeded_battery(name="plain", approve=True):
    """A stored battery that has learned from the first cases of the recording."""
    from casebase.service import store_seeds
    from stoveops.plant.sites import save_site

    recorded = recording(name)
    battery = save_site(recorded.design.site_text, "tests")
    cycles = [cycle for cycle in recorded.seeds.cycles if not cycle.kept_out][:LEARNED_FROM]
    store_seeds(battery, Seeds(cycles, recorded.seeds.moves[::10]), approve)
    return battery


def play(battery, first_ms, last_ms, name="plain"):
    """Store a stretch of the recording at once, and bring the forecasts up to its end."""
    from casebase.service import update_forecasts
    from stoveops.plant.ingest import store_samples

    store_samples(battery, recording(name).samples_between(first_ms, last_ms))
    update_forecasts(battery, battery.latest_ms)
