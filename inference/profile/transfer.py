"""Lend a stove with too little history what its neighbours have in common."""

from statistics import fmean
from typing import TypeVar

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace

from inference.profile.curves import KNOTS
from inference.profile.traits import FlowCurve, Profile, StoveProfile, along
from stoveops.process.site import Site

Numbers = TypeVar("Numbers", bound=Struct)


def covering(site: Site, profile: Profile) -> Profile:
    """The profile for exactly the site's stoves. One that it lacks borrows from the others."""
    if tuple(profile.stoves) == site.battery.stoves:
        return profile
    lent = _transferred(list(profile.stoves.values()))
    stoves = {name: profile.stoves.get(name, lent) for name in site.battery.stoves}
    return replace(profile, stoves=stoves)


def _transferred(neighbours: list[StoveProfile]) -> StoveProfile:
    metered = [stove for stove in neighbours if stove.metered]
    donors = metered or neighbours
    shared = [name for name in donors[0].signals if all(name in d.signals for d in donors)]
    return StoveProfile(
        gas=mean_curve([donor.gas for donor in donors]),
        air=mean_curve([donor.air for donor in donors]),
        gas_valve=_mean([donor.gas_valve for donor in donors]),
        air_valve=_mean([donor.air_valve for donor in donors]),
        usual_ratio=fmean(donor.usual_ratio for donor in donors),
        dome_lag=fmean(donor.dome_lag for donor in donors),
        dome_dead_time=fmean(donor.dome_dead_time for donor in donors),
        signals={name: _mean([donor.signals[name] for donor in donors]) for name in shared},
        burn_hours=0.0,
        transferred=True,
    )


def mean_curve(curves: list[FlowCurve]) -> FlowCurve:
    """The curves' mean shape and scale. No meter of the borrower's has confirmed it."""
    low = fmean(curve.log_valves[0] for curve in curves)
    high = fmean(curve.log_valves[-1] for curve in curves)
    knots = np.linspace(low, high, KNOTS).tolist()
    return FlowCurve(
        tuple(knots),
        tuple(fmean(along(c.log_valves, c.log_flows, knot) for c in curves) for knot in knots),
        pressure=fmean(curve.pressure for curve in curves),
        pressure_power=fmean(curve.pressure_power for curve in curves),
        noise=fmean(curve.noise for curve in curves),
        wander=fmean(curve.wander for curve in curves),
        creep=fmean(curve.creep for curve in curves),
    )


def _mean(structs: list[Numbers]) -> Numbers:
    return type(structs[0])(*map(fmean, zip(*map(astuple, structs), strict=True)))
