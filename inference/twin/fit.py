"""Fit a twin from a site file, a profile and history."""

import numpy as np
from msgspec.structs import replace

from inference.profile import Profile, ValveTraits
from inference.profile.statistics import Floats, median_or
from inference.twin.headers import fit_header
from inference.twin.model import StoveTwin, Twin
from inference.twin.response import SETTLING_SECONDS, ResponseFit, fit_response
from inference.twin.table import BurnTable, recent_burns, tabulate
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.history import History, StoveHistory
from stoveops.process.site import Site

LEAST_BURNS = 3
HEADER_SECONDS = 4 * 86_400.0  # of the latest pressures, which bounds the time that a fit takes
LEAST_DOME_HOURS = 1.0
EARLY_KNOTS = (0.0, 15, 30, 50, 80, 120, 180, 300, 480)  # s: the dome rises fastest at first
LATE_KNOTS = 6
UNKNOWN_WASTE_GAS = 0.75  # of its limit, for a plant that does not report it


def fit_twin(site: Site, profile: Profile, history: History) -> Twin:
    burns = recent_burns(site, history)
    every = [burn for own in burns.values() for burn in own]
    if len(every) < LEAST_BURNS:
        raise InputError(
            say(
                "A twin needs {least} burns recorded from light-off, and this history has {count}.",
                least=LEAST_BURNS,
                count=len(every),
            )
        )
    burn_seconds = float(np.median([burn.time[-1] - burn.time[0] for burn in every]))
    table = tabulate(profile, burns, burn_seconds)
    _check_dome(table)
    knots = np.append(EARLY_KNOTS, np.linspace(EARLY_KNOTS[-1], burn_seconds, LATE_KNOTS + 1)[1:])
    trend = np.interp(table.since, knots, _course(table.since, table.dome, knots))
    fit = fit_response(table, trend[:, None])
    end = max(burn.time[-1] for burn in every)
    recent = {name: history[name].between(end - HEADER_SECONDS, end) for name in burns}
    recent = {name: record for name, record in recent.items() if len(record)}
    period = float(np.median(np.diff(every[0].time)))
    return Twin(
        site=replace(site, link=None),
        profile=profile,
        burn_seconds=burn_seconds,
        cycle_seconds=_cycle_seconds(site, burns, burn_seconds),
        knots=tuple(knots.tolist()),
        stoves={
            name: _fit_stove(site, profile, name, burns.get(name, every), table, fit, knots)
            for name in site.battery.stoves
        },
        gas_header=fit_header("gas", profile, recent, period),
        air_header=fit_header("air", profile, recent, period),
        response=fit.response,
        doubt=fit.doubt,
        quality=fit.quality,
    )


def _check_dome(table: BurnTable) -> None:
    both = np.isfinite(table.dome + table.ratio)[table.since > SETTLING_SECONDS]
    if (hours := both.sum() * table.block_seconds / 3600) < LEAST_DOME_HOURS:
        raise InputError(
            say(
                "A twin needs {least:.0f} hour of dome temperatures on gas, with the "
                "gas valve's position, and this history has {hours:.1f}.",
                least=LEAST_DOME_HOURS,
                hours=hours,
            )
        )


def _cycle_seconds(site: Site, burns: dict[str, list[StoveHistory]], burn_seconds: float) -> float:
    spacings = np.concatenate([np.diff([b.time[0] for b in own]) for own in burns.values()])
    shortest = burn_seconds + 60 * site.battery.on_blast_minutes
    # Longer spacings are gaps in the record, or stops.
    return max(median_or(spacings[spacings < 1.5 * shortest], shortest), shortest)


def _fit_stove(
    site: Site,
    profile: Profile,
    name: str,
    burns: list[StoveHistory],
    table: BurnTable,
    fit: ResponseFit,
    knots: Floats,
) -> StoveTwin:
    """A stove with no history of its own is given its neighbours'."""
    stove = profile.stoves[name]

    def course(column: Floats) -> tuple[float, ...]:
        own = column[:, table.stove == name]
        if not np.isfinite(own).any():
            own = column
        if not np.isfinite(own).any():
            return (UNKNOWN_WASTE_GAS * site.limits.waste_gas_max,) * len(knots)
        return tuple(_course(table.since, own, knots).tolist())

    return StoveTwin(
        best_ratio=stove.usual_ratio * fit.best.get(name, fit.response.best),
        gas_preset=_preset(burns, "gas_valve", stove.gas_valve),
        air_preset=_preset(burns, "air_valve", stove.air_valve),
        dome=course(table.dome + fit.dome_loss),
        waste_gas=course(table.waste_gas),
    )


def _course(since: Floats, column: Floats, knots: Floats) -> Floats:
    """The line through `knots` that best fits the median burn."""
    known = np.isfinite(column).any(axis=1)
    since, median = since[known], np.nanmedian(column[known], axis=1)
    hats = np.column_stack([np.interp(since, knots, unit) for unit in np.eye(len(knots))])
    # A slight pull between neighbours settles any knot that has no readings near it.
    pull = 0.05 * np.diff(np.eye(len(knots)), axis=0)
    wanted = np.append(median, np.zeros(len(pull)))
    return np.linalg.lstsq(np.vstack([hats, pull]), wanted)[0].astype(np.float64)


def _preset(burns: list[StoveHistory], signal: str, valve: ValveTraits) -> float:
    """Where light-off's ramp ends."""
    ends = []
    for burn in burns:
        position = burn[signal]
        speed = np.diff(position) / np.diff(burn.time)
        slow = np.flatnonzero((speed < valve.speed / 2) & (position[:-1] > valve.usual / 2))
        if len(slow):
            ends.append(position[slow[0] + 1])
    return median_or(np.array(ends), valve.usual)
