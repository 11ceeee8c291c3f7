"""Try each controller in closed loop on the twin, and decide which may be a fallback."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from inference.profile import Profile
from inference.twin import Twin, TwinBattery
from stoveops.commissioning.report import HOLDING, UNLEARNED, Entry, Points
from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.trial import decider
from stoveops.process.advice import Controller, Phrase, Valves, say
from stoveops.process.signals import Sample
from stoveops.process.site import Site
from stoveops.process.trial import SETTLING_SECONDS, Score, run_trial

FIRST_SEED = 7_000_000  # far from any that training uses
OUT_OF_REACH = 300.0  # °C added to the temperature limits, so that only the flame is judged
TRACE_SECONDS = 120
FLAME_LOSS_SHARE = 0.9  # of holding's: a fallback must win by more than the luck of a short trial
# A learned controller may waste no more gas than the worst of these, and break no other limit.
YARDSTICKS = (HOLDING, "expert", UNLEARNED)
UNBURNT_MARGIN = 0.5  # points

Learned = Callable[[Site], Sequence[Controller[Any]]]  # the rl and cbr controllers for a site


@dataclass(frozen=True)
class Arena:
    """Each run is on another plant that the history could have come from."""

    twin: Twin
    profile: Profile
    learned: Learned
    runs: int
    hours: float  # of each run

    def scoreboard(self, progress: Callable[[float], object]) -> list[Entry]:
        site = self.twin.site
        controllers = Setup(site, self.profile, self.learned(site)).controllers
        has_meters = all(
            stove.metered or stove.transferred for stove in self.profile.stoves.values()
        )
        entrants = [(HOLDING, False)] + [
            (name, controller.needs_flow_meters)
            for name, controller in controllers.items()
            if has_meters or not controller.needs_flow_meters
        ]
        entries: list[Entry] = []
        for name, metered in entrants:
            progress(len(entries) / len(entrants))
            entries.append(self._entry(name, metered))
        for entry in entries[1:]:
            entry.objection = objection(entry, entries, self.twin.quality.grade)
        return sorted(entries, key=lambda entry: entry.flame_loss)

    def _entry(self, name: str, metered: bool) -> Entry:
        site = self.twin.site
        runs = [self._run(_out_of_reach(site), name, metered, run) for run in range(self.runs)]
        scores = [score for score, _ in runs]
        capped, _ = self._run(site, name, metered, run=None)
        return Entry(
            controller=name,
            metered=metered,
            flame_loss=fmean(score.flame_loss for score in scores),
            unburnt=fmean(score.unburnt for score in scores),
            valve_travel=fmean(score.valve_travel for score in scores),
            trace=runs[0][1],
            dome_peak=capped.dome_peak,
            breaches=sorted({limit for score in (*scores, capped) for limit in score.breaches}),
        )

    def _run(self, site: Site, name: str, metered: bool, run: int | None) -> tuple[Score, Points]:
        """`run` None is the twin exactly as it was fitted."""
        seed, randomise = (FIRST_SEED - 1, 0.0) if run is None else (FIRST_SEED + run, 1.0)
        plant = TwinBattery(replace(self.twin, site=site), seed, randomise)
        own = [controller for controller in self.learned(site) if controller.name == name]
        steer = decider(Setup(site, self.profile, own), Orders(main=name, failover=False))
        trace, seconds = Points([], []), 0.0

        def decide(sample: Sample) -> dict[str, Valves]:
            nonlocal seconds
            seconds += site.battery.sample_seconds
            if seconds % TRACE_SECONDS < site.battery.sample_seconds:
                _extend(trace, seconds, plant)
            if not metered:
                for reading in sample.readings:
                    reading.gas_flow = reading.air_flow = None
            return {} if name == HOLDING else steer(sample)

        return run_trial(plant, decide, self.hours), trace


def objection(entry: Entry, entries: list[Entry], twin_grade: str) -> Phrase | None:
    """Why a controller may not take over unasked when the flow meters fail."""
    (holding,) = (other for other in entries if other.controller == HOLDING)
    yardsticks = [other for other in entries if other.controller in YARDSTICKS]
    if entry.metered:
        return say("It needs flow meters.")
    if twin_grade == "poor":
        # Such a twin proves nothing either way. Only the optimizer needs no proof: it learns live.
        return None if entry.controller == UNLEARNED else say("The twin is too poor to judge it.")
    if not entry.flame_loss < FLAME_LOSS_SHARE * holding.flame_loss:
        return say("It does not clearly beat leaving the valves alone.")
    if entry.unburnt > max(other.unburnt for other in yardsticks) + UNBURNT_MARGIN:
        return say("It leaves more gas unburnt than the built-in controllers.")
    unavoidable = {limit for other in yardsticks for limit in other.breaches}
    if broken := [limit for limit in entry.breaches if limit not in unavoidable]:
        return say("It broke the limit {limits}.", limits=", ".join(broken))
    return None


def _extend(trace: Points, seconds: float, plant: TwinBattery) -> None:
    firing = plant.truth().firing.values()
    if losses := [f.flame_loss for f in firing if f.burn_seconds >= SETTLING_SECONDS]:
        trace.x.append(round(seconds / 60))
        trace.y.append(round(fmean(losses), 1))


def _out_of_reach(site: Site) -> Site:
    names = ("dome_target", "dome_max", "waste_gas_max")
    raised = {name: getattr(site.limits, name) + OUT_OF_REACH for name in names}
    return replace(site, limits=replace(site.limits, **raised))
