"""Fit the stored-heat model to a history: its waste gas on gas, and its outlet on blast."""

from math import exp, hypot, log, sqrt
from statistics import fmean, median

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from inference.heat.following import DOME_SECONDS, MIXER_SHUT, Follower, Store, Stretch
from inference.heat.model import Build, HeatModel, StoveHeat
from inference.heat.stack import LAYERS, Stack
from inference.heat.stretches import Habits, habits_of, stretches_of, whole_cycles
from inference.profile import Profile
from inference.profile.statistics import Floats, median_or
from stoveops.process.advice import Phrase, say
from stoveops.process.history import History
from stoveops.process.signals import Phase
from stoveops.process.site import Site

LEAST_CYCLES, MOST_CYCLES = 3, 16  # of one stove
PARALLEL = 1.3  # a blow over a turn: more than a handover's overlap
RUN_IN_CYCLES = 3  # from a guess at the bricks to their usual state
RUN_IN_TRUST = 6.0  # times the usual correction from the waste gas, meanwhile
# An ordinary stove, and how far others differ. The first four are logs.
# Capacity is in blows, and flue in blasts for as long as the burn.
TYPICAL = np.array([log(7.0), log(18.0), log(0.87), log(0.02), 180.0, 0.8, 0.0, 0.0])
SPREADS = np.array([0.6, 0.5, 0.25, 0.7, 50.0, 0.15, 40.0, 20.0])
BOUNDS = (np.array([-4, -4, -4, -4, -3, -3, -4, -4]), np.array([4, 1.6, 4, 3, 3, 4 / 3, 4, 4]))
# Misses within a cycle are far from independent, so each counts for little against the prior.
WASTE_GAS_MISS, OUTLET_MISS = 20.0, 8.0  # °C
TYPICAL_DOME_GAP = 40.0  # °C
LEAST_ERROR = 2.0  # °C: no short history shows all that can happen

TOO_FEW = say("No stove has three whole cycles, so stored heat and pacing are not available.")
IN_PARALLEL = say("The stoves blow in parallel, which stored heat and pacing do not model.")
UNSEEN = say("The blast's temperature is not recorded, so stored heat cannot be estimated.")


class Replay(Struct):
    misses: list[float] = []  # weighted
    ends: list[float] = []  # the outlet as each blow ended
    end_misses: list[float] = []
    surprises: list[float] = []  # those misses, less the bias known by then
    falls: list[float] = []  # °C a second, late in each blow
    lit: list[list[float]] = []  # the layers at each light-off
    flames: list[float] = []


def fit_heat(site: Site, profile: Profile, history: History) -> HeatModel | Phrase:
    """The model, or why this history gives none."""
    cycles = {name: whole_cycles(site, record)[-MOST_CYCLES:] for name, record in history.items()}
    if all(len(own) < LEAST_CYCLES for own in cycles.values()):
        return TOO_FEW
    habits = habits_of(site, history, cycles)
    if habits.blow > PARALLEL * median(habits.turns.values()):
        return IN_PARALLEL
    stoves, falls, measured = {}, [], False
    for name in history:
        if len(cycles[name]) < LEAST_CYCLES:
            continue
        gas_flow, air_flow = profile.stoves[name].usual_flows
        own = StoveHeat(
            build=_build(np.zeros(len(TYPICAL)), 1.0, 1.0),
            turn=habits.turns[name],
            flame=site.limits.dome_target,
            gas_flow=gas_flow,
            air_flow=air_flow,
        )
        runs = stretches_of(site, history, name, own, profile.stoves[name], habits)
        if fitted := _fit_stove(site, own, runs, habits):
            stoves[name], fall = fitted
            falls.append(fall)
            measured |= _measures_outlet(runs)
    if not stoves:
        return UNSEEN
    error = max(sqrt(fmean(own.error**2 for own in stoves.values())), LEAST_ERROR)
    return HeatModel(
        stoves=stoves,
        order=habits.order,
        mixer=habits.mixer,
        outlet_measured=measured,
        blast_flow=habits.blast_flow,
        purge=habits.purge,
        lead=habits.lead,
        margin=hypot(error, fmean(falls) * habits.turn_spread),
    )


def _build(deviations: Floats, turn: float, burn: float) -> Build:
    capacity, conductance, flue, cooling, cold, *rest = (TYPICAL + SPREADS * deviations).tolist()
    return Build(
        exp(capacity) * turn, exp(conductance), exp(flue) * turn / burn, cold, exp(cooling), *rest
    )


def _fit_stove(
    site: Site, own: StoveHeat, runs: list[list[Stretch]], habits: Habits
) -> tuple[StoveHeat, float] | None:
    """Also gives the °C a second by which its outlet falls."""
    from scipy.optimize import least_squares  # 35 MB, which a server need not load

    set_point = site.battery.blast_set_point
    burning = [each for run in runs for each in run if each.phase is Phase.ON_GAS]
    burn = sum(each.seconds for each in burning) / sum(len(_cycles(run)) for run in runs)
    flame = median_or(np.array([each.dome for each in burning], float), own.flame)
    gap, gap_seen = _dome_gap(runs, set_point)
    own = replace(own, flame=flame, dome_gap=gap if gap_seen else min(gap, TYPICAL_DOME_GAP))

    by_dome = habits.mixer and not _measures_outlet(runs)

    def replay(deviations: Floats) -> Replay:
        built = replace(own, build=_build(deviations, own.turn, burn))
        return _replay(built, runs, habits.mixer, set_point)

    def misses(deviations: Floats) -> Floats:
        weighted = np.array(replay(deviations).misses)
        # Far out a miss counts only in proportion, so that one odd cycle decides little.
        return np.concatenate([weighted / (1 + (weighted / 2) ** 2) ** 0.25, deviations])

    typical = np.zeros(len(TYPICAL))
    if len(replay(typical).ends) < LEAST_CYCLES - 1:
        return None
    best = least_squares(misses, typical, bounds=BOUNDS, ftol=3e-3, max_nfev=20).x
    seen = replay(best)
    # The fit took a likely gap. Pacing starts from the largest that it can be, which is safe.
    caution = gap - own.dome_gap if by_dome else 0.0
    fitted = replace(
        own,
        build=_build(best, own.turn, burn),
        dome_gap=gap,
        gap_seen=gap_seen,
        bias=median(seen.end_misses) - caution,
        flame=fmean(seen.flames),
        layers=tuple(np.median(seen.lit, axis=0).round(1).tolist()),
        end=median(seen.ends) - caution,
        blows=len(seen.ends),
        error=sqrt(fmean(each**2 for each in seen.surprises)),
        previous_blow_error=float(np.sqrt(np.mean(np.diff(seen.ends) ** 2))),
    )
    return fitted, max(median(seen.falls), 0.0)


def _measures_outlet(runs: list[list[Stretch]]) -> bool:
    return any(each.outlet for run in runs for each in run)


def _dome_gap(runs: list[list[Stretch]], set_point: float | None) -> tuple[float, bool]:
    """The dome less the outlet, where the mixer was shut. Or else the most that it can be."""
    shut: list[float] = []
    mixing: list[float] = []
    blown = held = 0.0
    for each in (each for run in runs for each in run):
        if each.phase is not Phase.ON_BLAST:
            blown = held = 0.0
            continue
        blown, held = blown + each.seconds, max(held, each.blast or 0.0)
        if each.dome is not None and each.blast is not None and blown > DOME_SECONDS:
            lost = each.blast < min(held, set_point or held) - MIXER_SHUT
            (shut if lost else mixing).append(each.dome - each.blast)
    return (median(shut), True) if shut else (min(mixing, default=TYPICAL_DOME_GAP), False)


def _replay(
    own: StoveHeat, runs: list[list[Stretch]], mixer: bool, set_point: float | None
) -> Replay:
    follower, seen = Follower(Stack(own.build), mixer), Replay()
    hasty = Follower(follower.stack, mixer, RUN_IN_TRUST)
    guess = tuple(np.linspace(own.flame - 100, own.build.cold, LAYERS).tolist())
    store = Store.usual(replace(own, layers=guess))
    for run in runs:
        cycles = _cycles(run)
        for stretch in cycles[0] * (RUN_IN_CYCLES if run is runs[0] else 1):
            hasty.follow(store, stretch, set_point)
        store.bias = own.bias
        for cycle in cycles:
            seen.lit.append(list(store.layers))
            _replay_cycle(follower, store, cycle, set_point, seen)
    return seen


def _cycles(run: list[Stretch]) -> list[list[Stretch]]:
    cycles: list[list[Stretch]] = []
    blown = True
    for stretch in run:
        if blown and stretch.phase is Phase.ON_GAS:
            cycles.append([])
            blown = False
        blown |= stretch.phase is Phase.ON_BLAST
        cycles[-1].append(stretch)
    return cycles


def _replay_cycle(
    follower: Follower, store: Store, cycle: list[Stretch], set_point: float | None, seen: Replay
) -> None:
    outlets = []
    for stretch in cycle:
        miss = follower.follow(store, stretch, set_point)
        if stretch.phase is Phase.ON_GAS:
            seen.flames.append(store.flame)
        if miss is not None and stretch.phase is Phase.ON_GAS:
            seen.misses.append(miss / WASTE_GAS_MISS)
        elif miss is not None:
            seen.misses.append(miss / OUTLET_MISS)
            outlets.append((store.blown - stretch.seconds / 2, store.end))
    if len(outlets) > 1 and store.miss is not None:
        (then, before), (now, end) = outlets[(len(outlets) - 1) // 2], outlets[-1]
        seen.falls.append((before - end) / (now - then))
        seen.ends.append(end)
        seen.end_misses.append(store.miss)
        seen.surprises.append(store.miss - store.bias)
